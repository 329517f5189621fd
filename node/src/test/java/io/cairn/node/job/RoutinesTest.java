package io.cairn.node.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RoutinesTest {
    @Test
    void aRoutineOutlivesAnyFailureAndEndsWhenItIsClosed() throws Exception {
        AtomicInteger steps = new AtomicInteger();
        CompletableFuture<Thread> afterFailures = new CompletableFuture<>();
        try (Routines routines = new Routines(Duration.ZERO)) {
            routines.repeat("The test", Duration.ZERO, () -> switch (steps.incrementAndGet()) {
                case 1 -> throw new IOException("a node is down");
                case 2 -> throw new IllegalStateException("a bug");
                default -> {
                    afterFailures.complete(Thread.currentThread());
                    yield Duration.ofDays(1);
                }
            });
            afterFailures.get(1, TimeUnit.MINUTES);
        }

        assertThat(afterFailures.get().join(Duration.ofMinutes(1))).isTrue();
        assertThat(steps).hasValue(3);
    }
}
