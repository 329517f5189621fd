package io.cairn.metadata.space;

import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.span.Bypass;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Paging;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.Totals;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The directories that have yet to report a change to their parents. It may list more, if a try was dropped. A parent in
 * another shard is owed the report, in {@link Debts}.
 */
public final class Backlog {

    /** Reporting starts at so many, without waiting for the next second. */
    private static final int CROWD = 1024;

    private static final int REPORTS_AT_ONCE = 256;
    private static final Load UNKNOWN = new Load(Long.MAX_VALUE, Long.MAX_VALUE);

    /**
     * What is known of a directory's unreported changes.
     *
     * @param since the last {@linkplain #mark mark} before the oldest
     * @param hops the most shards that any has passed
     */
    private record Lag(long since, int hops) {
        Lag with(Lag other) {
            return new Lag(Math.min(since, other.since), Math.max(hops, other.hops));
        }
    }

    private final Debts debts;
    private final Map<Long, Lag> directories = new LinkedHashMap<>();
    private long marks;

    /** No directory's totals lack more than this. */
    private Load growth = Load.NONE;

    private boolean due;

    Backlog(Debts debts) {
        this.debts = debts;
    }

    void load(Reader reader) {
        Paging.all(reader, Tables.UNREPORTED, Key.EMPTY)
                .forEach(row -> directories.put(row.key().longAt(0), new Lag(0, 0)));
        growth = directories.isEmpty() ? Load.NONE : UNKNOWN;
    }

    public boolean isEmpty() {
        return directories.isEmpty();
    }

    public boolean isDue() {
        return due;
    }

    /** Sets the changes so far apart from later ones. */
    public long mark() {
        return ++marks;
    }

    public boolean hasAnyBefore(long mark) {
        return directories.values().stream().anyMatch(lag -> lag.since() < mark);
    }

    /** Has some directories report, and their parents in turn. It waits for those that are locked. */
    public void reportSome(SpanningTransaction span) {
        reportSome(span, null);
    }

    /** As the other, but it leaves those to the bypass, if there is one. */
    public void reportSome(SpanningTransaction span, @Nullable Bypass bypass) {
        Transaction local = span.local();
        LongPredicate isSkipped = bypass == null ? _ -> false : bypass::skips;
        SequencedMap<Long, Lag> waiting = new LinkedHashMap<>();
        directories.entrySet().stream()
                .filter(entry -> !isSkipped.test(entry.getKey()))
                .limit(REPORTS_AT_ONCE / 2)
                .forEach(entry -> waiting.put(entry.getKey(), entry.getValue()));
        List<Long> reported = new ArrayList<>();
        Map<Long, Lag> left = new LinkedHashMap<>();
        while (!waiting.isEmpty() && reported.size() < REPORTS_AT_ONCE) {
            Map.Entry<Long, Lag> next = waiting.pollFirstEntry();
            long directory = next.getKey();
            Lag lag = next.getValue().with(directories.getOrDefault(directory, next.getValue()));
            if (bypass == null) {
                report(local, directory, lag, waiting);
            } else if (!bypass.attempt(directory, () -> report(local, directory, lag, waiting))) {
                left.merge(directory, lag, Lag::with);
            }
            reported.add(directory);
        }
        span.onSealed(() -> {
            reported.forEach(directories::remove);
            left.forEach((directory, lag) -> directories.merge(directory, lag, Lag::with));
            waiting.forEach((directory, lag) -> directories.merge(directory, lag, Lag::with));
            due &= !directories.keySet().stream().allMatch(isSkipped::test);
            if (directories.isEmpty()) {
                growth = Load.NONE;
            }
        });
    }

    /** For an inode that moves to another shard. What it has not reported stays behind, as a debt to it. */
    public Inode handOver(Transaction local, Inode inode) {
        EntryRecord record = inode.stored();
        if (!record.hasUnreported()) {
            return inode;
        }
        Lag lag = directories.get(inode.number());
        debts.add(local, inode.number(), record.getUnreported(), 0, lag == null ? 0 : lag.hops());
        local.delete(Tables.UNREPORTED, Key.of(inode.number()));
        return inode.with(record.toBuilder()
                .setTotals(Weights.minus(record.getTotals(), record.getUnreported()))
                .clearUnreported());
    }

    void tick() {
        due = !directories.isEmpty();
    }

    Load growth() {
        return growth;
    }

    /** Changes the totals of one of this shard's directories. That is no change to the inode, whose version stays. */
    void charge(Transaction transaction, Inode directory, Totals change, int hops) {
        if (add(transaction, directory, change)) {
            directories.merge(directory.number(), new Lag(marks, hops), Lag::with);
            growth = growth.plus(Load.of(change).growth());
            due |= directories.size() >= CROWD;
        }
    }

    private void report(Transaction local, long number, Lag lag, Map<Long, Lag> waiting) {
        Place place = local.get(Tables.LOCATORS, Key.of(number));
        EntryRecord record = place == null ? null : local.get(Tables.ENTRIES, place.key());
        local.delete(Tables.UNREPORTED, Key.of(number));
        if (place == null || record == null || !record.hasUnreported()) {
            return;
        }
        local.put(
                Tables.ENTRIES,
                place.key(),
                record.toBuilder().clearUnreported().build());
        long parent = new Inode(place, record).home();
        if (local.get(Tables.LOCATORS, Key.of(parent)) == null) {
            debts.add(local, parent, record.getUnreported(), 0, lag.hops());
        } else if (add(local, Records.inode(local, parent), record.getUnreported())) {
            waiting.merge(parent, lag, Lag::with);
        }
    }

    /** Returns whether the directory has a parent to tell. */
    private static boolean add(Transaction transaction, Inode directory, Totals change) {
        EntryRecord before = directory.stored();
        EntryRecord.Builder after = before.toBuilder().setTotals(Weights.plus(before.getTotals(), change));
        boolean reports = directory.number() != Defaults.ROOT_INODE;
        if (reports) {
            after.setUnreported(Weights.plus(before.getUnreported(), change));
            if (!before.hasUnreported()) {
                transaction.put(Tables.UNREPORTED, Key.of(directory.number()), Empty.getDefaultInstance());
            }
        }
        transaction.put(Tables.ENTRIES, directory.place().key(), after.build());
        return reports;
    }
}
