package io.cairn.metadata.state;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Transaction;
import io.cairn.protocol.map.Births;

/**
 * Hands out the numbers of inodes, content and sessions from one counter that only rises. The high bits hold the
 * shard's id less one, so numbers are unique in the cluster and the first of shard 1 is the root's.
 */
public final class Ids {
    public static final int MAX_SHARD = 1 << (Long.SIZE - 1 - Births.COUNTER_BITS);

    private final long first;

    public Ids(int shard) {
        first = Births.baseOf(shard) + 1;
    }

    public long next(Transaction transaction) {
        return take(transaction, 1, 1);
    }

    /** The first of {@code count} consecutive numbers, which is a multiple of {@code alignment}. */
    public long take(Transaction transaction, int count, int alignment) {
        long start = Math.ceilDiv(peek(transaction), alignment) * alignment;
        transaction.put(Tables.NEXT_ID, Key.EMPTY, start + count);
        return start;
    }

    /** Hands out no number whose counter is below this one. */
    public void skipTo(Transaction transaction, long counter) {
        transaction.put(Tables.NEXT_ID, Key.EMPTY, Math.max(peek(transaction), first + counter));
    }

    /** The least number that may yet be handed out. */
    public long peek(Reader reader) {
        Long next = reader.get(Tables.NEXT_ID, Key.EMPTY);
        return next == null ? first : next;
    }

    public boolean wasHandedOut(Reader reader, long id) {
        return first <= id && id < peek(reader);
    }
}
