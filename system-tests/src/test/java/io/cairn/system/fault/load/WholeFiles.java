package io.cairn.system.fault.load;

import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.system.fault.history.Block;
import java.io.IOException;

/** Files of 100 bytes to 3 MiB that are streamed over one another. Each name is a register. */
final class WholeFiles implements Workload.Shared {
    private static final int NAMES = 12;

    @Override
    public void prepare(Client client) throws IOException {
        for (int name = 0; name < NAMES; name++) {
            write(client, name);
        }
    }

    @Override
    public void change(Client client) throws IOException {
        int name = client.random.nextInt(NAMES);
        read(client, name);
        write(client, name);
    }

    @Override
    public void look(Client client) throws IOException {
        read(client, client.random.nextInt(NAMES));
    }

    @Override
    public void audit(Client client) throws IOException {
        for (int name = 0; name < NAMES; name++) {
            read(client, name);
        }
    }

    private static void write(Client client, int name) throws IOException {
        String path = "/whole" + name;
        long value = client.history.newValue();
        byte[] bytes = Block.of(path, value, (int) (100 * Math.pow(2, client.random.nextDouble(15))));
        client.history.write(path, value, () -> {
            if (client.picksMount()) {
                client.mount.replace(CairnPath.of(path), bytes);
                return;
            }
            try (CairnOutputStream out = client.cairn.create(CairnPath.of(path), CreateOptions.DEFAULT.replacing())) {
                out.write(bytes);
            }
        });
    }

    private static void read(Client client, int name) throws IOException {
        String path = "/whole" + name;
        client.history.read(path, () -> Block.valueOf(path, client.readAll(CairnPath.of(path))));
    }
}
