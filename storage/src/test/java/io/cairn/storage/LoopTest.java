package io.cairn.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.wire.Identity;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoopTest {
    @Test
    void aLoopThatHangsKeepsOnlyTheLatestValue() {
        List<Integer> received = new ArrayList<>();
        CompletableFuture<Void> recovery = new CompletableFuture<>();
        try (Loop loop = new Loop("hung", ClusterKey.generate().issue(Identity.getDefaultInstance(), List.of()))) {
            Consumer<Integer> values = loop.latestOnly(received::add);
            loop.execute(recovery::join);

            IntStream.rangeClosed(1, 1000).forEach(values::accept);
            recovery.complete(null);
            CompletableFuture.runAsync(() -> values.accept(1001), loop).join();
        }

        assertThat(received).containsExactly(1000, 1001);
    }
}
