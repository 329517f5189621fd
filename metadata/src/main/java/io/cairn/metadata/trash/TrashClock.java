package io.cairn.metadata.trash;

import static java.util.Objects.requireNonNullElse;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Tables;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Counts the seconds for which the shard has had a leader, on monotonic clocks. A new leader goes on from the last count
 * that was stored, so the clock may fall behind but never runs ahead.
 */
final class TrashClock {
    private static final long STORED_EVERY_SECONDS = 10;

    private final LongSupplier nanoClock;
    private final long startedAt;
    private long start;
    private long stored;

    TrashClock(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        this.startedAt = nanoClock.getAsLong();
    }

    void load(Reader reader) {
        start = requireNonNullElse(reader.get(Tables.TRASH_CLOCK, Key.EMPTY), 0L);
        stored = start;
    }

    long now() {
        return start + TimeUnit.NANOSECONDS.toSeconds(nanoClock.getAsLong() - startedAt);
    }

    /** For a transaction that stores a time, and may yet be dropped. The count is not stored while the trash is empty. */
    void storeIfOld(Transaction transaction) {
        if (now() - stored > STORED_EVERY_SECONDS) {
            transaction.put(Tables.TRASH_CLOCK, Key.EMPTY, now());
        }
    }

    /** Returns whether it wrote anything. */
    boolean storeIfDue(Transaction transaction) {
        boolean due = now() - stored >= STORED_EVERY_SECONDS;
        if (due) {
            stored = now();
            transaction.put(Tables.TRASH_CLOCK, Key.EMPTY, stored);
        }
        return due;
    }
}
