package io.cairn.consensus.ratis;

import static io.cairn.consensus.ratis.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Key;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Transaction;
import io.cairn.consensus.leader.Leader;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class FailoverTest extends ThreeMembers {
    @Test
    void aLeaderThatIsCutOffNeverAnswersWithWhatItsSuccessorHasOverwritten() {
        // The old leader's executor hears nothing until the end, so it still believes that it leads when it is read.
        CompletableFuture<Void> overwritten = new CompletableFuture<>();
        CompletableFuture<Member.Answer> read = first.decide(transaction -> {
            cluster.isolate(first);
            overwritten.join();
            return transaction.get(Member.TEXTS, Key.of(1));
        });

        eventually(() -> cluster.others(first).stream().anyMatch(Member::leads));
        cluster.leader().put(1, "new");
        overwritten.complete(null);

        assertThat(read.join()).isEqualTo(new Member.Answer(Outcome.LEADERSHIP_LOST, "old"));
    }

    @Test
    void aWriteThatReachedNoMajorityIsDroppedAndItsLeaderFollows() {
        cluster.isolate(first);
        CompletableFuture<Member.Answer> stranded = first.startPut(2, "stranded");

        Member second = cluster.leader();
        second.put(1, "new");
        cluster.heal();

        assertThat(stranded.join().outcome()).isEqualTo(Outcome.LEADERSHIP_LOST);
        assertThat(second.leadership.term()).isGreaterThan(first.leadership.term());
        eventually(() -> "new".equals(first.staleGet(1)));
        assertThat(first.staleGet(2)).isNull();
        assertThat(second.get(2)).isNull();
    }

    @Test
    void aSuccessorThatIsElectedEarlyWaitsOutTheLease() {
        Member second = cluster.others(first).getFirst();
        long beforeRenewal = System.nanoTime();
        first.put(1, "renews the lease");
        eventually(() -> "renews the lease".equals(second.staleGet(1)));

        // Ratis alone moves the leadership, so the log holds no resignation.
        first.ratis().stepDown(second.name).join();
        eventually(second::leads);

        assertThat(Duration.ofNanos(System.nanoTime() - beforeRenewal)).isGreaterThan(Leader.LEASE);
    }

    @Test
    void aBatchThatIsAppendedInALaterTermOfTheSameLeaderIsNotApplied() {
        long oldTerm = first.leadership.term();
        Member second = cluster.others(first).getFirst();
        first.group.transferLeadership(second.name).join();
        eventually(second::leads);
        second.put(1, "decided in between");
        eventually(() -> "decided in between".equals(first.staleGet(1)));
        second.group.transferLeadership(first.name).join();
        eventually(first::leads);

        // A leader of the old term, whose batch was held up on its way to the log.
        var late = new Leader(
                oldTerm,
                null,
                changes -> first.ratis().append(Entry.batch(oldTerm, changes)).join(),
                Runnable::run,
                System::nanoTime);
        Transaction transaction = late.begin();
        transaction.put(Member.TEXTS, Key.of(1), "decided long ago");
        late.commit(transaction, _ -> {});
        first.put(2, "later");

        assertThat(first.get(1)).isEqualTo("decided in between");
        eventually(() -> "later".equals(second.staleGet(2)));
        assertThat(second.staleGet(1)).isEqualTo("decided in between");
    }
}
