package io.cairn.metadata.space;

import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.Totals;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;

/** The directories that have yet to report a change to their parents. It may list more, if a try was dropped. */
public final class Backlog {
    private static final int PAGE = 1024;

    /** Reporting starts at so many, without waiting for the next second. */
    private static final int CROWD = 1024;

    private static final int REPORTS_AT_ONCE = 256;
    private static final Load UNKNOWN = new Load(Long.MAX_VALUE, Long.MAX_VALUE);

    private final Set<Long> directories = new LinkedHashSet<>();

    /** No directory's totals lack more than this. */
    private Load growth = Load.NONE;

    private boolean due;

    void load(Reader reader) {
        List<Row<Empty>> page = reader.scan(Tables.UNREPORTED, Key.EMPTY, null, PAGE);
        while (!page.isEmpty()) {
            page.forEach(row -> directories.add(row.key().longAt(0)));
            growth = UNKNOWN;
            page = reader.scan(Tables.UNREPORTED, Key.EMPTY, page.getLast().key(), PAGE);
        }
    }

    public boolean isEmpty() {
        return directories.isEmpty();
    }

    public boolean isDue() {
        return due;
    }

    /** Has some directories report, and their parents in turn. The transaction must then be committed. */
    public void reportSome(Transaction transaction) {
        SequencedSet<Long> waiting = new LinkedHashSet<>();
        directories.stream().limit(REPORTS_AT_ONCE / 2).forEach(waiting::add);
        List<Long> reported = new ArrayList<>();
        while (!waiting.isEmpty() && reported.size() < REPORTS_AT_ONCE) {
            long directory = waiting.removeFirst();
            report(transaction, directory, waiting);
            reported.add(directory);
        }
        reported.forEach(directories::remove);
        directories.addAll(waiting);
        if (directories.isEmpty()) {
            growth = Load.NONE;
            due = false;
        }
    }

    void tick() {
        due = !directories.isEmpty();
    }

    Load growth() {
        return growth;
    }

    /** Changes a directory's totals. That is no change to the inode, whose version stays. */
    void charge(Transaction transaction, Inode directory, Totals change) {
        if (add(transaction, directory, change)) {
            directories.add(directory.number());
            growth = growth.plus(Load.of(change).growth());
            due |= directories.size() >= CROWD;
        }
    }

    private static void report(Transaction transaction, long number, Set<Long> waiting) {
        transaction.delete(Tables.UNREPORTED, Key.of(number));
        Place place = transaction.get(Tables.LOCATORS, Key.of(number));
        EntryRecord record = place == null ? null : transaction.get(Tables.ENTRIES, place.key());
        if (place == null || record == null || !record.hasUnreported()) {
            return;
        }
        transaction.put(
                Tables.ENTRIES,
                place.key(),
                record.toBuilder().clearUnreported().build());
        Inode parent = Records.inode(transaction, new Inode(place, record).home());
        if (add(transaction, parent, record.getUnreported())) {
            waiting.add(parent.number());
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
