package io.cairn.system.fault.load;

import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.system.fault.history.Block;
import java.io.IOException;
import java.util.Arrays;

/** A file that one client cuts, extends and writes with gaps. After each step it must equal a copy in memory. */
final class Truncates implements Workload {
    private static final CairnPath PATH = CairnPath.of("/truncated");
    private static final int LONGEST = 300_000;

    /** Null while a change is in flight, and after one that failed. */
    private byte[] expected;

    @Override
    public void prepare(Client client) throws IOException {
        change(client);
    }

    @Override
    public void change(Client client) throws IOException {
        CairnFile file = client.keptOpen(PATH);
        audit(client);
        byte[] before = expected;
        expected = null;
        int position = client.random.nextInt(LONGEST);
        if (before == null || client.random.nextInt(10) == 0) {
            client.history.change(() -> file.truncate(0));
            expected = new byte[0];
        } else if (client.random.nextInt(3) == 0) {
            client.history.change(() -> file.truncate(position));
            expected = Arrays.copyOf(before, position);
        } else {
            byte[] bytes = Block.of("", client.history.newValue(), client.random.nextInt(16, 50_000));
            client.history.change(() -> client.writeDurably(PATH, bytes, position));
            expected = Block.writtenInto(before, position, bytes);
        }
    }

    @Override
    public void audit(Client client) throws IOException {
        if (expected != null) {
            Block.requireSame(
                    PATH.toString(), client.history.ask(() -> Client.readAll(client.witness, PATH)), expected);
        }
    }
}
