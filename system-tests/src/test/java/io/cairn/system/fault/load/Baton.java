package io.cairn.system.fault.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryEntry;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** One name that clients race to rename from each number to the next. Every step must have exactly one winner. */
final class Baton implements Workload.Shared {
    private static final String KEY = "/baton";

    private final AtomicLong renamesBegun = new AtomicLong();
    private final AtomicLong renamesEnded = new AtomicLong();
    private final boolean maySpanShards;

    /** A listing that spans shards is no snapshot, so a name that is renamed meanwhile may show twice or not at all. */
    Baton(boolean maySpanShards) {
        this.maySpanShards = maySpanShards;
    }

    @Override
    public void prepare(Client client) throws IOException {
        client.history.write(KEY, 0, () -> client.cairn.createDirectories(path(0)));
    }

    @Override
    public void change(Client client) throws IOException {
        long now = find(client);
        renamesBegun.incrementAndGet();
        try {
            client.history.writeUnless(
                    ErrorCode.ENOENT, KEY, now + 1, () -> client.cairn.rename(path(now), path(now + 1)));
        } finally {
            renamesEnded.incrementAndGet();
        }
    }

    @Override
    public void look(Client client) throws IOException {
        find(client);
    }

    @Override
    public void audit(Client client) throws IOException {
        find(client);
    }

    private long find(Client client) throws IOException {
        return client.history.read(KEY, () -> {
            List<DirectoryEntry> entries;
            boolean excused;
            do {
                long endedBefore = renamesEnded.get();
                entries = client.cairn.list(CairnPath.of(KEY)).toList();
                excused = maySpanShards && renamesBegun.get() > endedBefore;
            } while (entries.size() != 1 && excused);
            assertThat(entries).hasSize(1);
            return Long.parseLong(entries.getFirst().path().name());
        });
    }

    private static CairnPath path(long number) {
        return CairnPath.of(KEY + "/" + number);
    }
}
