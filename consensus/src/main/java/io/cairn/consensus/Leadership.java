package io.cairn.consensus;

import java.util.function.Consumer;

/**
 * The right to decide, for one term. It is confined to the executor given to {@link Group#start}: every call is made
 * there, and every callback runs there.
 */
public interface Leadership {
    /** Greater than the term of every earlier leadership of the group, on any member. */
    long term();

    /** Starts a transaction. One that writes must be committed before any other that writes is. */
    Transaction begin();

    /**
     * Makes the writes visible to later transactions at once, and replicates them atomically. Commit a transaction that
     * only reads too, before showing anybody what it read.
     *
     * <p>The callback runs exactly once. It is told {@link Outcome#COMMITTED} when the transaction's writes and every
     * write in flight that it read or scanned over are committed, and the leader's lease reaches past this call. If it
     * wrote nothing, touched nothing in flight and the lease holds, that is before this method returns. Transactions
     * that write are told in the order of their commits. After leadership is lost, each is told so at once.
     *
     * @throws IllegalArgumentException if it writes more than {@link Transaction#MAX_BYTES}; nothing has changed
     * @throws IllegalStateException if it writes, and another that writes was committed since it began
     */
    void commit(Transaction transaction, Consumer<Outcome> callback);

    /** Whether so much awaits replication that new requests should be refused or held until a callback has run. */
    boolean isCongested();
}
