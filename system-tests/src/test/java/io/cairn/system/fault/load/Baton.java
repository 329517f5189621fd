package io.cairn.system.fault.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryEntry;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.util.List;

/** One name that clients race to rename from each number to the next. Every step must have exactly one winner. */
final class Baton implements Workload.Shared {
    private static final String KEY = "/baton";

    @Override
    public void prepare(Client client) throws IOException {
        client.history.write(KEY, 0, () -> client.cairn.createDirectories(path(0)));
    }

    @Override
    public void change(Client client) throws IOException {
        long now = find(client);
        client.history.writeUnless(ErrorCode.ENOENT, KEY, now + 1, () -> client.cairn.rename(path(now), path(now + 1)));
    }

    @Override
    public void look(Client client) throws IOException {
        find(client);
    }

    @Override
    public void audit(Client client) throws IOException {
        find(client);
    }

    private static long find(Client client) throws IOException {
        return client.history.read(KEY, () -> {
            List<DirectoryEntry> entries = client.cairn.list(CairnPath.of(KEY)).toList();
            assertThat(entries).hasSize(1);
            return Long.parseLong(entries.getFirst().path().name());
        });
    }

    private static CairnPath path(long number) {
        return CairnPath.of(KEY + "/" + number);
    }
}
