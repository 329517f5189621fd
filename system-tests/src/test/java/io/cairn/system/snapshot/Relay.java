package io.cairn.system.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.Listing;
import io.cairn.client.RecordAppender;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Passes a rising number through four places in turn: a file, a log that other relays share, the name of a file that
 * moves between two directories, and another file. At any instant, each has the number of the next or one more.
 */
final class Relay implements Callable<Void> {
    static final String LOG = "log";

    /** It does not divide an object, so records overflow. */
    private static final int RECORD_BYTES = 5000;

    private final CairnPath top;
    private final char name;
    private final Cairn one;
    private final Cairn other;
    private final AtomicInteger finished = new AtomicInteger();
    private volatile boolean stopped;

    Relay(CairnPath top, char name, Cairn one, Cairn other) {
        this.top = top;
        this.name = name;
        this.one = one;
        this.other = other;
    }

    @Override
    public Void call() throws IOException {
        one.createDirectory(directory(top, 0));
        one.createDirectory(directory(top, 1));
        one.create(token(0)).close();
        try (CairnFile first = one.open(top.resolve(name + "-first"), Access.CREATE);
                CairnFile last = other.open(top.resolve(name + "-last"), Access.CREATE);
                RecordAppender log = one.appender(top.resolve(LOG))) {
            for (int round = 1; !stopped; round++) {
                byte[] record = ByteBuffer.allocate(RECORD_BYTES)
                        .putInt(round)
                        .putChar(name)
                        .array();
                first.write(ByteBuffer.wrap(record), 0);
                log.append(record);
                other.rename(token(round - 1), token(round));
                last.write(ByteBuffer.wrap(record), 0);
                finished.set(round);
            }
        }
        return null;
    }

    void awaitRound(Future<?> running) throws Exception {
        int before = finished.get();
        await().atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> finished.get() > before || running.isDone());
        if (running.isDone()) {
            running.get();
        }
    }

    void stop() {
        stopped = true;
    }

    void assertConsistent(Cairn cairn, CairnPath snapshot, byte[] log) throws IOException {
        assertThat(log.length % RECORD_BYTES).isZero();
        int logged = 0;
        ByteBuffer records = ByteBuffer.wrap(log);
        for (int at = 0; at < log.length; at += RECORD_BYTES) {
            if (records.getChar(at + Integer.BYTES) == name) {
                assertThat(records.getInt(at)).isEqualTo(++logged);
            }
        }
        List<Integer> tokens = new ArrayList<>();
        for (int parity = 0; parity < 2; parity++) {
            Listing listing = cairn.list(directory(snapshot, parity));
            for (DirectoryEntry entry = listing.next(); entry != null; entry = listing.next()) {
                tokens.add(Integer.valueOf(entry.path().name()));
            }
        }
        assertThat(tokens).hasSize(1);
        int first = numberIn(cairn, snapshot.resolve(name + "-first"));
        assertThat(List.of(
                        first - 1, numberIn(cairn, snapshot.resolve(name + "-last")), tokens.getFirst(), logged, first))
                .isSorted();
    }

    private CairnPath directory(CairnPath tree, int round) {
        return tree.resolve(name + "-" + round % 2);
    }

    private CairnPath token(int round) {
        return directory(top, round).resolve("" + round);
    }

    private static int numberIn(Cairn cairn, CairnPath file) {
        return ByteBuffer.wrap(cairn.async().readFile(file).join()).getInt();
    }
}
