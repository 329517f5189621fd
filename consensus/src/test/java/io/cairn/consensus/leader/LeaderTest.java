package io.cairn.consensus.leader;

import static io.cairn.consensus.Outcome.COMMITTED;
import static io.cairn.consensus.Outcome.LEADERSHIP_LOST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.consensus.Codec;
import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.LeadershipListener;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.consensus.memory.MemoryGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LeaderTest implements LeadershipListener {
    private static final Table<Long> NUMBERS = Table.cached(1, Codec.LONG);
    private static final Table<byte[]> BLOBS = Table.uncached(2, Codec.of(bytes -> bytes, bytes -> bytes));

    private long now;
    private final MemoryGroup group = new MemoryGroup("a", () -> now);
    private Leadership leadership;

    @Override
    public void gained(Leadership gained) {
        leadership = gained;
    }

    @Override
    public void lost() {}

    @BeforeEach
    void electWithLease() {
        group.start(Runnable::run, this);
        group.elect();
        put(0, 0);
        group.commitAll();
    }

    @Test
    void aReadOfNothingInFlightIsAnsweredAtOnce() {
        put(1, 1);

        assertThat(get(0)).containsExactly(COMMITTED);
    }

    @Test
    void aReadOfAWriteInFlightWaitsForThatWriteOnly() {
        put(1, 1);
        put(2, 2);
        List<Outcome> first = get(1);
        List<Outcome> second = get(2);
        assertThat(first).isEmpty();

        group.commitNext();

        assertThat(first).containsExactly(COMMITTED);
        assertThat(second).isEmpty();
    }

    @Test
    void aScanWaitsForADeleteThatItPassedButNotForWritesBeyondItsLimit() {
        put(5, 5);
        group.commitAll();
        commit(transaction -> transaction.delete(NUMBERS, Key.of(5)));

        assertThat(commit(transaction -> transaction.scan(NUMBERS, Key.EMPTY, null, 1)))
                .containsExactly(COMMITTED);
        assertThat(commit(transaction -> transaction.scan(NUMBERS, Key.EMPTY, null, 2)))
                .isEmpty();
    }

    @Test
    void aRefusalStillWaitsForWhatItRead() {
        put(1, 1);

        List<Outcome> refusal = commit(transaction -> {
            transaction.put(NUMBERS, Key.of(2), transaction.get(NUMBERS, Key.of(1)));
            transaction.discardWrites();
        });
        assertThat(refusal).isEmpty();
        group.commitAll();

        assertThat(refusal).containsExactly(COMMITTED);
        assertThat(group.staleReader().get(NUMBERS, Key.of(2))).isNull();
    }

    @Test
    void writesThatArriveWhileOneIsInFlightShareTheNextEntry() {
        put(1, 1);
        List<List<Outcome>> later = List.of(put(2, 2), put(3, 3), put(4, 4));

        group.commitNext();
        assertThat(later).allMatch(List::isEmpty);
        group.commitNext();

        assertThat(later).containsOnly(List.of(COMMITTED));
    }

    @Test
    void noBatchReachesTheLogUntilTheOneBeforeItIsCommitted() {
        List<Outcome> first = put(1, 1);
        List<Outcome> second = put(2, 2);

        group.deposeAfterReplicating();

        assertThat(List.of(first, second, get(0))).containsOnly(List.of(LEADERSHIP_LOST));
        assertThat(group.staleReader().get(NUMBERS, Key.of(1))).isEqualTo(1);
        assertThat(group.staleReader().get(NUMBERS, Key.of(2))).isNull();
    }

    @Test
    void theLeaseRunsFromTheProposalNotTheCommit() {
        put(1, 1);
        now += Leader.LEASE.toNanos();
        group.commitNext();

        List<Outcome> read = get(0);
        assertThat(read).isEmpty();
        group.commitNext();

        assertThat(read).containsExactly(COMMITTED);
    }

    @Test
    void anEntryOlderThanALeaseDoesNotAnswerALaterRead() {
        put(1, 1);
        now += Leader.LEASE.toNanos();
        List<Outcome> read = get(1);

        group.commitNext();
        group.depose();

        assertThat(read).containsExactly(LEADERSHIP_LOST);
    }

    @Test
    void steadyReadsRenewTheLeaseAheadOfTimeAndIdlenessWritesNothing() {
        for (int i = 0; i < 20; i++) {
            now += Leader.LEASE.toNanos() / 4;
            assertThat(get(0)).containsExactly(COMMITTED);
            group.commitAll();
        }
        now += 10 * Leader.LEASE.toNanos();

        assertThat(group.commitNext()).isFalse();
    }

    @Test
    void aBacklogIsCongestionUntilItIsCommitted() {
        for (int i = 0; i < 8; i++) {
            assertThat(leadership.isCongested()).isFalse();
            commit(transaction -> transaction.put(BLOBS, Key.EMPTY, new byte[1 << 20]));
        }
        assertThat(leadership.isCongested()).isTrue();

        group.commitAll();

        assertThat(leadership.isCongested()).isFalse();
    }

    @Test
    void anOversizedTransactionIsRefusedAndChangesNothing() {
        assertThatThrownBy(
                        () -> commit(transaction -> transaction.put(BLOBS, Key.EMPTY, new byte[Transaction.MAX_BYTES])))
                .isInstanceOf(IllegalArgumentException.class);

        assertThat(leadership.begin().get(BLOBS, Key.EMPTY)).isNull();
    }

    @Test
    void aDecisionThatAnotherHasOvertakenIsRefused() {
        Transaction slow = leadership.begin();
        slow.put(NUMBERS, Key.of(1), 1L);
        put(1, 2);

        assertThatThrownBy(() -> leadership.commit(slow, _ -> {})).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aCallbackThatThrowsDoesNotSilenceTheOthers() {
        put(1, 1);
        Transaction faulty = leadership.begin();
        faulty.put(NUMBERS, Key.of(2), 2L);
        leadership.commit(faulty, _ -> {
            throw new IllegalStateException("expected by the test");
        });
        List<Outcome> other = put(3, 3);

        group.commitAll();

        assertThat(other).containsExactly(COMMITTED);
    }

    private List<Outcome> put(long key, long value) {
        return commit(transaction -> transaction.put(NUMBERS, Key.of(key), value));
    }

    private List<Outcome> get(long key) {
        return commit(transaction -> transaction.get(NUMBERS, Key.of(key)));
    }

    /** Returns the outcomes so far, as a list that grows. */
    private List<Outcome> commit(Consumer<Transaction> decision) {
        List<Outcome> outcomes = new ArrayList<>();
        Transaction transaction = leadership.begin();
        decision.accept(transaction);
        leadership.commit(transaction, outcomes::add);
        return outcomes;
    }
}
