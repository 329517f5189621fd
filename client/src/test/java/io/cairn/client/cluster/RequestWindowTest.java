package io.cairn.client.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.wire.RequestId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class RequestWindowTest {
    private record Started(Supplier<RequestId> id, CompletableFuture<String> answer) {}

    private final RequestWindow window = new RequestWindow(42, 3);
    private final List<Started> started = new ArrayList<>();

    @Test
    void oneSlowChangeHoldsBackTheConfirmationAndThenTheWindow() {
        List<CompletableFuture<String>> results = List.of(change(), change(), change(), change());
        started.get(1).answer().complete("second");
        assertThat(results.get(1)).isCompletedWithValue("second");
        assertThat(started).hasSize(3);
        assertThat(started.get(2).id().get().getConfirmedBelow()).isEqualTo(1);

        started.get(0).answer().complete("first");
        assertThat(started.get(3).id().get())
                .isEqualTo(RequestId.newBuilder()
                        .setClient(42)
                        .setSequence(4)
                        .setConfirmedBelow(3)
                        .build());
    }

    @Test
    void itIsDrainedWhenEveryChangeHasEndedEitherWay() {
        CompletableFuture<String> result = change();
        CompletableFuture<Void> drained = window.drained();
        assertThat(drained).isNotDone();
        started.get(0).answer().completeExceptionally(new IllegalStateException());
        assertThat(result).isCompletedExceptionally();
        assertThat(drained).isCompleted();
    }

    private CompletableFuture<String> change() {
        return window.run(id -> {
            started.add(new Started(id, new CompletableFuture<>()));
            return started.get(started.size() - 1).answer();
        });
    }
}
