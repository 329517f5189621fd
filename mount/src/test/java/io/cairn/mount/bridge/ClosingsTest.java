package io.cairn.mount.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ClosingsTest {
    private final Closings closings = new Closings();
    private final List<CompletableFuture<Void>> tries = new ArrayList<>();

    @Test
    void aNewLockWaitsUntilEveryEarlierCloseOfItsFileHasCommittedAndUnlocked() {
        CompletableFuture<Void> commit = new CompletableFuture<>();
        assertThat(closings.unlockAfter(7, commit, this::unlock)).isNotDone();
        assertThat(closings.unlockAfter(7, Futures.done(), Futures::done)).isCompleted();
        assertThat(tries).isEmpty();
        assertThat(closings.over(8)).isCompleted();

        commit.completeExceptionally(new CairnException(ErrorCode.ENOSPC, "full"));
        assertThat(closings.over(7)).isNotDone();
        tries.getFirst().complete(null);
        assertThat(closings.over(7)).isCompleted();
    }

    @Test
    void anUnlockThatTimesOutFailsItsCloseAndIsTriedUntilItIsAnswered() {
        CompletableFuture<?> close = closings.unlockAfter(7, Futures.done(), this::unlock);
        for (int i = 0; i < 2; i++) {
            tries.getLast().completeExceptionally(new CairnException(ErrorCode.UNAVAILABLE, "no answer"));
        }
        assertThat(close).isCompletedExceptionally();
        assertThat(closings.over(7)).isNotDone();

        tries.getLast().completeExceptionally(new CairnException(ErrorCode.ESTALE, "gone"));
        assertThat(tries).hasSize(3);
        assertThat(closings.over(7)).isCompleted();
    }

    private CompletableFuture<?> unlock() {
        tries.add(new CompletableFuture<>());
        return tries.getLast();
    }
}
