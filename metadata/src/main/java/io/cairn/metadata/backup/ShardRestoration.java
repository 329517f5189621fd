package io.cairn.metadata.backup;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.content.ChoreQueue;
import io.cairn.metadata.snapshot.References;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.MoveRecord;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.ExpectedObject;
import io.cairn.protocol.wire.ObjectKey;
import io.cairn.protocol.wire.Range;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a shard's rows from a backup fit for storage that has moved on.
 *
 * <p>Each file's objects are frozen, as by a snapshot, and the file gets a new generation. So whatever was added to them
 * since stays out of sight, their eras no longer matter, and no write or truncate touches them again.
 */
public final class ShardRestoration {
    private static final int PAGE = 1024;
    /** What belongs to clients, who are all gone, and unfinished cuts, which freezing makes needless. */
    private static final Set<Integer> LEFT_OUT = Stream.of(
                    Tables.SESSIONS,
                    Tables.ANSWERS,
                    Tables.BLOCKS,
                    Tables.HOLDINGS,
                    Tables.GRANTS,
                    Tables.HELD,
                    Tables.CLAIMED_DIRECTORIES,
                    Tables.LOCKS,
                    Tables.LEASES,
                    Tables.RELAYOUT_SESSION,
                    Tables.TRUNCATES,
                    Tables.RECOVERIES)
            .map(Table::id)
            .collect(Collectors.toSet());

    /** Asks the disks. */
    public interface Storage {
        /** Those of the objects that have been truncated to less than is expected of them. */
        List<ExpectedObject> findCut(List<ExpectedObject> objects) throws IOException;
    }

    private record Layer(long content, long generation) {}

    private final int shard;
    private final Ids ids;
    private final long firstId;
    private final ChoreQueue chores;
    private final Storage storage;
    private @Nullable Key after;

    /** @param firstId where the shard's counter of ids goes on */
    ShardRestoration(int shard, long firstId, Storage storage) {
        this.shard = shard;
        this.firstId = firstId;
        this.ids = new Ids(shard);
        this.chores = new ChoreQueue(ids, System::nanoTime);
        this.storage = storage;
    }

    /** Whether a table's rows are to be taken from the backup. */
    public static boolean keeps(int table) {
        return !LEFT_OUT.contains(table);
    }

    private void begin(Transaction transaction) throws CairnException {
        try {
            if (!Tables.isFormatted(transaction) && shard == Defaults.ROOT_SHARD) {
                throw new CairnException(ErrorCode.EINVAL, "the backup holds no metadata. Use another.");
            }
        } catch (Refusal refusal) {
            throw new CairnException(refusal.answer().getFailure());
        }
        Tables.format(transaction); // A shard that was founded since the backup has no rows.
        ids.skipTo(transaction, firstId);
    }

    /** Once the rows are in, does some more inodes, and returns whether any may be left. */
    boolean step(Transaction transaction) throws IOException {
        if (after == null) {
            begin(transaction);
            if (abandonMove(transaction)) {
                return true;
            }
        }
        List<Row<EntryRecord>> rows = transaction.scan(Tables.ENTRIES, Key.EMPTY, after, PAGE);
        List<Inode> inodes = rows.stream()
                .filter(row -> row.value().hasAttributes())
                .map(row -> new Inode(Place.fromBytes(row.key().bytesFrom(0)), row.value()))
                .toList();
        Map<Layer, List<Range>> cut = findCut(inodes);
        for (Inode inode : inodes) {
            Inode released = inode.with(inode.stored().toBuilder().clearClaims().clearAbandoned());
            Inode restored = inode.isFile() ? freeze(transaction, released, cut) : released;
            if (!restored.equals(inode)) {
                transaction.put(Tables.ENTRIES, inode.place().key(), restored.stored());
            }
            if (transaction.writtenBytes() > Transaction.MAX_BYTES / 2) {
                after = inode.place().key();
                return true;
            }
        }
        after = rows.isEmpty() ? after : rows.getLast().key();
        return !rows.isEmpty();
    }

    /** A re-layout's copy may have been finished since, and then changed or purged, so it is made again. */
    private boolean abandonMove(Transaction transaction) {
        List<Row<MoveRecord>> moves = transaction.scan(Tables.MOVES, Key.EMPTY, null, 1);
        for (Row<MoveRecord> move : moves) {
            transaction.delete(Tables.MOVES, move.key());
            chores.references(transaction).letGo(move.value().getTo());
        }
        return !moves.isEmpty();
    }

    /** An object that was cut would read as zeros. It is entered in the new generation, where its absence is an error. */
    private Inode freeze(Transaction transaction, Inode file, Map<Layer, List<Range>> cutObjects) {
        Content content = file.content();
        List<Range> cut = cutObjects.getOrDefault(new Layer(content.getId(), content.getGeneration()), List.of());
        List<Range> intact = content.getWrittenList();
        for (Range range : cut) {
            intact = Ranges.minus(intact, range);
        }
        References references = chores.references(transaction);
        Content frozen = references.freeze(
                file.number(),
                content.toBuilder().clearWritten().addAllWritten(intact).build(),
                visibleSize(file, content),
                ids.next(transaction));
        Content.Builder restored = frozen.toBuilder()
                .clearCutAt()
                .clearWritten()
                .addAllWritten(content.getWrittenList())
                .addAllGranted(cut);
        references.register(file.number(), restored.build());
        return file.with(restored);
    }

    private Map<Layer, List<Range>> findCut(List<Inode> inodes) throws IOException {
        Map<Layer, List<Range>> cut = new HashMap<>();
        List<ExpectedObject> batch = new ArrayList<>();
        for (Inode file : inodes.stream().filter(Inode::isFile).toList()) {
            Content content = file.content();
            for (Range range : Generations.ownWritten(content)) {
                for (long index = range.getStart(); index < range.getEnd(); index++) {
                    batch.add(expected(content, index, visibleSize(file, content)));
                    if (batch.size() == PAGE) {
                        ask(batch, cut);
                    }
                }
            }
        }
        ask(batch, cut);
        return cut;
    }

    /** Empties the batch. */
    private void ask(List<ExpectedObject> batch, Map<Layer, List<Range>> cut) throws IOException {
        for (ExpectedObject found : storage.findCut(List.copyOf(batch))) {
            ObjectKey key = found.getObject();
            Layer layer = new Layer(key.getContent(), key.getGeneration());
            cut.put(
                    layer,
                    Ranges.plus(cut.getOrDefault(layer, List.of()), Ranges.of(key.getIndex(), key.getIndex() + 1)));
        }
        batch.clear();
    }

    private static ExpectedObject expected(Content content, long index, long size) {
        return ExpectedObject.newBuilder()
                .setPool(content.getLayout().getPool())
                .setObject(ObjectKey.newBuilder()
                        .setContent(content.getId())
                        .setIndex(index)
                        .setGeneration(content.getGeneration()))
                .setEra(content.getEra())
                .setLength(Extent.lengthBefore(content.getLayout(), index, size))
                .build();
    }

    private static long visibleSize(Inode file, Content content) {
        long size = file.attributes().getSize();
        return content.hasCutAt() ? Math.min(size, content.getCutAt()) : size;
    }
}
