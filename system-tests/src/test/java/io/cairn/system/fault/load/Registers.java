package io.cairn.system.fault.load;

import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.system.fault.history.Block;
import java.io.IOException;

/** Blocks side by side in shared files, which any number of clients overwrite and read. */
final class Registers implements Workload.Shared {
    private final String name;
    private final int files;
    private final int count;
    private final int blockBytes;

    Registers(String name, int files, int blocksPerFile, int blockBytes) {
        this.name = name;
        this.files = files;
        this.count = files * blocksPerFile;
        this.blockBytes = blockBytes;
    }

    @Override
    public void prepare(Client client) throws IOException {
        for (int register = 0; register < count; register++) {
            write(client, register);
        }
    }

    @Override
    public void change(Client client) throws IOException {
        int register = client.random.nextInt(count);
        read(client, register);
        write(client, register);
    }

    @Override
    public void look(Client client) throws IOException {
        read(client, client.random.nextInt(count));
    }

    @Override
    public void audit(Client client) throws IOException {
        for (int register = 0; register < count; register++) {
            read(client, register);
        }
    }

    private void write(Client client, int register) throws IOException {
        long value = client.history.newValue();
        byte[] block = Block.of(key(register), value, blockBytes);
        client.history.write(
                key(register), value, () -> client.writeDurably(path(register), block, position(register)));
    }

    private void read(Client client, int register) throws IOException {
        CairnFile file = client.keptOpen(path(register));
        String key = key(register);
        client.history.read(key, () -> Block.valueOf(key, Client.read(file, position(register), blockBytes)));
    }

    private CairnPath path(int register) {
        return CairnPath.ROOT.resolve(name + register % files);
    }

    private long position(int register) {
        return (long) (register / files) * blockBytes;
    }

    private String key(int register) {
        return path(register) + " at " + position(register);
    }
}
