package io.cairn.metadata.content;

import static io.cairn.protocol.wire.ErrorCode.EINVAL;

import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.snapshot.References;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Paging;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.protocol.wire.Chores;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.UnfinishedTruncate;
import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * The stored work that needs a storage client: content to purge, truncates to finish and files to recover.
 *
 * <p>A scan pays for each deleted row that it passes, so the leader remembers where the purges start and whether each
 * table is empty. A new leader assumes that none is.
 */
public final class ChoreQueue {
    /** How long the client that began a truncate is left to finish it. */
    static final Duration LINGER = Duration.ofSeconds(3);

    private static final int MAX_PURGES = 1024;
    private static final int MAX_TRUNCATES = 128;
    private static final int MAX_RECOVERIES = 128;

    private final Ids ids;
    private final LongSupplier nanoClock;

    /** No purge has this ticket or a lower one. */
    private long purgedThrough;

    /** Where the latest offer of purges ended, or 0 if it reached the end of the queue. */
    private long offeredThrough;

    private boolean mayHavePurges = true;
    private boolean hasNews = true;
    private boolean mayHaveTruncates = true;
    private long truncatesDueAt;
    private boolean mayHaveRecoveries = true;

    /** Where the latest offer of recoveries ended, or 0 if it reached the last. */
    private long recoveriesOfferedThrough;

    public ChoreQueue(Ids ids, LongSupplier nanoClock) {
        this.ids = ids;
        this.nanoClock = nanoClock;
        this.truncatesDueAt = nanoClock.getAsLong();
    }

    public boolean mayHaveWork() {
        return mayHavePurges || mayHaveRecoveries || truncatesAreDue();
    }

    public boolean mayHavePurges() {
        return mayHavePurges;
    }

    /** Whether purges have come to an empty queue, or a recovery has moved on, since this was last asked. */
    public boolean takeNews() {
        boolean news = hasNews;
        hasNews = false;
        return news;
    }

    public void purge(Transaction transaction, Content.Builder content) {
        transaction.put(Tables.PURGES, Key.of(ids.next(transaction)), content.build());
        hasNews |= !mayHavePurges;
        mayHavePurges = true;
    }

    public References references(Transaction transaction) {
        return new References(transaction, this::purge);
    }

    public void fileDeleted(Transaction transaction, Inode file) {
        Content content = file.content();
        if (content.hasCutAt()) {
            truncateFinished(transaction, file);
        }
        if (file.isAbandoned()) {
            recovered(transaction, file);
        }
        references(transaction).release(file.number(), content);
    }

    public void truncateBegun(Transaction transaction, Inode file) {
        transaction.put(Tables.TRUNCATES, Key.of(file.number()), Empty.getDefaultInstance());
        if (!mayHaveTruncates) {
            mayHaveTruncates = true;
            truncatesDueAt = nanoClock.getAsLong() + LINGER.toNanos();
        }
    }

    public void truncateFinished(Transaction transaction, Inode file) {
        transaction.delete(Tables.TRUNCATES, Key.of(file.number()));
    }

    /** For a file that has lost a writer, and again when its last claim goes. */
    public void abandoned(Transaction transaction, Inode file) {
        transaction.put(Tables.RECOVERIES, Key.of(file.number()), Empty.getDefaultInstance());
        mayHaveRecoveries = true;
        hasNews = true;
    }

    public void recovered(Transaction transaction, Inode file) {
        transaction.delete(Tables.RECOVERIES, Key.of(file.number()));
    }

    /** The next abandoned files. These offers go round too. */
    public List<Long> offerAbandoned(Reader reader, int requested) {
        if (!mayHaveRecoveries) {
            return List.of();
        }
        int limit = Paging.limit(requested, MAX_RECOVERIES);
        List<Long> files = abandonedAfter(reader, recoveriesOfferedThrough, limit);
        if (files.isEmpty() && recoveriesOfferedThrough != 0) {
            files = abandonedAfter(reader, 0, limit);
        }
        mayHaveRecoveries = !files.isEmpty();
        recoveriesOfferedThrough = files.size() < limit ? 0 : files.getLast();
        return files;
    }

    /** Purges and truncates. */
    public Chores.Builder offer(Reader reader, int limit) throws Refusal {
        Chores.Builder chores = Chores.newBuilder();
        offerPurges(reader, Paging.limit(limit, MAX_PURGES))
                .forEach(row -> chores.addPurges(row.value().toBuilder().setTicket(ticketOf(row))));
        if (truncatesAreDue()) {
            Tree tree = new Tree(reader);
            for (Row<Empty> row : reader.scan(Tables.TRUNCATES, Key.EMPTY, null, Paging.limit(limit, MAX_TRUNCATES))) {
                Inode file = tree.referenced(row.key().longAt(0));
                chores.addTruncates(
                        UnfinishedTruncate.newBuilder().setInode(file.number()).setContent(file.content()));
            }
            mayHaveTruncates = chores.getTruncatesCount() > 0;
        }
        return chores;
    }

    public void finishPurges(Transaction transaction, List<Long> tickets) throws Refusal {
        if (tickets.size() > MAX_PURGES) {
            throw Refusal.of(EINVAL, "at most " + MAX_PURGES + " purges can be finished at once");
        }
        tickets.forEach(ticket -> transaction.delete(Tables.PURGES, Key.of(ticket)));
    }

    /** Offers go round the queue, so that purges which cannot finish hold up no others. */
    private List<Row<Content>> offerPurges(Reader reader, int limit) {
        List<Row<Content>> rows = offeredThrough == 0 ? List.of() : purgesAfter(reader, offeredThrough, limit);
        if (rows.isEmpty()) {
            rows = oldestPurges(reader, limit);
        }

        offeredThrough = rows.size() < limit ? 0 : ticketOf(rows.getLast());
        return rows;
    }

    private static List<Long> abandonedAfter(Reader reader, long inode, int limit) {
        return reader.scan(Tables.RECOVERIES, Key.EMPTY, Key.of(inode), limit).stream()
                .map(row -> row.key().longAt(0))
                .toList();
    }

    private static List<Row<Content>> purgesAfter(Reader reader, long ticket, int limit) {
        return reader.scan(Tables.PURGES, Key.EMPTY, Key.of(ticket), limit);
    }

    private static long ticketOf(Row<Content> purge) {
        return purge.key().longAt(0);
    }

    private List<Row<Content>> oldestPurges(Reader reader, int limit) {
        List<Row<Content>> rows = purgesAfter(reader, purgedThrough, limit);
        mayHavePurges = !rows.isEmpty();
        purgedThrough = (rows.isEmpty() ? ids.peek(reader) : ticketOf(rows.getFirst())) - 1;
        return rows;
    }

    private boolean truncatesAreDue() {
        return mayHaveTruncates && nanoClock.getAsLong() - truncatesDueAt >= 0;
    }
}
