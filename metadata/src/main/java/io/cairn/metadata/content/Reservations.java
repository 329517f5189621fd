package io.cairn.metadata.content;

import static io.cairn.protocol.wire.ErrorCode.EBUSY;
import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static java.util.Objects.requireNonNull;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.RangeSet;
import io.cairn.metadata.stored.ReservedBlock;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.map.Pools;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.ReserveContent;
import io.cairn.protocol.wire.WrittenContent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Content ids that a session may write before they belong to a file. They are kept in blocks of 64, a bit for each, so
 * the creates that share a log entry share one small row.
 */
public final class Reservations {
    static final int MAX_COUNT = 4096;
    static final int MAX_BLOCKS = 4096;
    private static final int BLOCK = Long.SIZE;
    private static final List<Range> FIRST_OBJECT = List.of(Ranges.of(0, 1));

    private final Ids ids;
    private final ChoreQueue chores;

    public Reservations(Ids ids, ChoreQueue chores) {
        this.ids = ids;
        this.chores = chores;
    }

    public static boolean isReserved(Reader reader, long id) {
        ReservedBlock block = reader.get(Tables.BLOCKS, Key.of(id / BLOCK));
        return block != null && (block.getHeld() & bit(id)) != 0;
    }

    /** The consecutive ids that the session holds, from this one on. */
    public static Range heldFrom(Reader reader, long session, long first) {
        long end = first;
        while (end - first < MAX_COUNT && heldBy(reader, session, end) != null) {
            end++;
        }
        return Ranges.of(first, end);
    }

    public Range reserve(Transaction transaction, long session, ReserveContent request) throws Refusal {
        int count = request.getCount();
        if (count < 1 || count > MAX_COUNT) {
            throw Refusal.of(EINVAL, "1 to " + MAX_COUNT + " content ids can be reserved at once");
        }
        if (!Pools.isValid(request.getPool())) {
            throw Refusal.of(EINVAL, "there is no pool " + Integer.toUnsignedString(request.getPool()));
        }
        int blocks = Math.ceilDiv(count, BLOCK);
        List<Range> holdings = holdings(transaction, session);
        if (lengthOf(holdings) + blocks > MAX_BLOCKS) {
            throw Refusal.of(EBUSY, "too many files are being written at once; finish or abandon some");
        }
        long start = ids.take(transaction, blocks * BLOCK, BLOCK);
        Range reserved = Ranges.of(start, start + count);
        Range keys = blocksOf(reserved);
        for (long key = keys.getStart(); key < keys.getEnd(); key++) {
            ReservedBlock.Builder block =
                    ReservedBlock.newBuilder().setSession(session).setPool(request.getPool());
            transaction.put(
                    Tables.BLOCKS,
                    Key.of(key),
                    block.setHeld(bits(key, reserved)).build());
        }
        saveHoldings(transaction, session, Ranges.plus(holdings, keys));
        return reserved;
    }

    public void grant(Transaction transaction, long session, long id, Range objects) throws Refusal {
        ReservedBlock block = blockHolding(transaction, session, id);
        List<Range> granted = Contents.grant(Contents.FINEST_LAYOUT, granted(transaction, block, id), objects);
        transaction.put(
                Tables.GRANTS,
                Key.of(id),
                RangeSet.newBuilder().addAllRanges(granted).build());
        transaction.put(
                Tables.BLOCKS,
                Key.of(id / BLOCK),
                block.toBuilder().setExtended(block.getExtended() | bit(id)).build());
    }

    /** Turns reserved content into a file's. */
    public Content.Builder attach(Transaction transaction, long session, WrittenContent written) throws Refusal {
        Contents.checkSize(written.getSize());
        Contents.checkLayout(written.getLayout());
        Content.Builder content = take(transaction, session, written.getId());
        if (written.getLayout().getPool() != content.getLayout().getPool()) {
            throw Refusal.of(EINVAL, "the content was reserved in another pool");
        }
        content.setLayout(written.getLayout());
        if (written.getUntouched()) {
            content.clearGranted();
        }
        return content.addAllWritten(Contents.written(content.build(), written.getSize(), written.getWrittenList()));
    }

    /** Lets an inode that has no content take a reserved number. */
    public void spend(Transaction transaction, long session, long id) throws Refusal {
        take(transaction, session, id);
    }

    public void abandon(Transaction transaction, long session, long id) throws Refusal {
        chores.purge(transaction, take(transaction, session, id));
    }

    /** Lets ids go without a purge. It passes over any that the session does not hold, or asked more objects for. */
    public void releaseUnused(Transaction transaction, long session, List<Range> unused) throws Refusal {
        long total = 0;
        for (Range range : unused) {
            Contents.checkRange(range);
            total += Math.clamp(range.getEnd() - range.getStart(), 1, Integer.MAX_VALUE);
        }
        if (total > MAX_BLOCKS * BLOCK) {
            throw Refusal.of(EINVAL, "more content ids are called unused than a session can hold");
        }
        for (Range range : unused) {
            Range keys = blocksOf(range);
            for (long key = keys.getStart(); key < keys.getEnd(); key++) {
                ReservedBlock block = transaction.get(Tables.BLOCKS, Key.of(key));
                if (block != null && block.getSession() == session) {
                    release(transaction, key, block, bits(key, range) & ~block.getExtended());
                }
            }
        }
    }

    /** Abandons one block of a session that has ended. Returns whether it still holds any. */
    public boolean abandonSome(Transaction transaction, long session) {
        List<Range> holdings = holdings(transaction, session);
        if (!holdings.isEmpty()) {
            long key = holdings.getFirst().getStart();
            ReservedBlock block = requireNonNull(transaction.get(Tables.BLOCKS, Key.of(key)));
            for (long id = key * BLOCK; id < (key + 1) * BLOCK; id++) {
                if ((block.getHeld() & bit(id)) != 0) {
                    chores.purge(transaction, takeGrants(transaction, block, id));
                }
            }
            release(transaction, key, block, block.getHeld());
        }
        return lengthOf(holdings) > 1;
    }

    private static Content.Builder take(Transaction transaction, long session, long id) throws Refusal {
        ReservedBlock block = blockHolding(transaction, session, id);
        release(transaction, id / BLOCK, block, bit(id));
        return takeGrants(transaction, block, id);
    }

    private static Content.Builder takeGrants(Transaction transaction, ReservedBlock block, long id) {
        Content.Builder content =
                Contents.empty(id, Contents.FINEST_LAYOUT).addAllGranted(granted(transaction, block, id));
        content.getLayoutBuilder().setPool(block.getPool());
        if (isExtended(block, id)) {
            transaction.delete(Tables.GRANTS, Key.of(id));
        }
        return content;
    }

    private static void release(Transaction transaction, long key, ReservedBlock block, long bits) {
        long held = block.getHeld() & ~bits;
        if (held != 0) {
            transaction.put(
                    Tables.BLOCKS, Key.of(key), block.toBuilder().setHeld(held).build());
        } else {
            long session = block.getSession();
            transaction.delete(Tables.BLOCKS, Key.of(key));
            saveHoldings(transaction, session, Ranges.minus(holdings(transaction, session), Ranges.of(key, key + 1)));
        }
    }

    private static ReservedBlock blockHolding(Reader reader, long session, long id) throws Refusal {
        ReservedBlock block = heldBy(reader, session, id);
        if (block == null) {
            throw Refusal.of(EINVAL, "content " + Long.toHexString(id) + " is not reserved by this session");
        }
        return block;
    }

    private static @Nullable ReservedBlock heldBy(Reader reader, long session, long id) {
        ReservedBlock block = reader.get(Tables.BLOCKS, Key.of(id / BLOCK));
        return block != null && block.getSession() == session && (block.getHeld() & bit(id)) != 0 ? block : null;
    }

    private static List<Range> granted(Reader reader, ReservedBlock block, long id) {
        return isExtended(block, id)
                ? requireNonNull(reader.get(Tables.GRANTS, Key.of(id))).getRangesList()
                : FIRST_OBJECT;
    }

    private static List<Range> holdings(Reader reader, long session) {
        RangeSet keys = reader.get(Tables.HOLDINGS, Key.of(session));
        return keys == null ? List.of() : keys.getRangesList();
    }

    private static void saveHoldings(Transaction transaction, long session, List<Range> keys) {
        if (keys.isEmpty()) {
            transaction.delete(Tables.HOLDINGS, Key.of(session));
        } else {
            transaction.put(
                    Tables.HOLDINGS,
                    Key.of(session),
                    RangeSet.newBuilder().addAllRanges(keys).build());
        }
    }

    private static long lengthOf(List<Range> ranges) {
        return ranges.stream()
                .mapToLong(range -> range.getEnd() - range.getStart())
                .sum();
    }

    private static Range blocksOf(Range range) {
        return Ranges.of(range.getStart() / BLOCK, Math.ceilDiv(range.getEnd(), BLOCK));
    }

    private static boolean isExtended(ReservedBlock block, long id) {
        return (block.getExtended() & bit(id)) != 0;
    }

    /** The bits of a block that stand for ids in the range. */
    private static long bits(long key, Range range) {
        long bits = 0;
        long end = key * BLOCK + Math.min(BLOCK, range.getEnd() - key * BLOCK);
        for (long id = Math.max(key * BLOCK, range.getStart()); id < end; id++) {
            bits |= bit(id);
        }
        return bits;
    }

    private static long bit(long id) {
        return 1L << (id % BLOCK);
    }
}
