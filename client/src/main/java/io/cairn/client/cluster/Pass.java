package io.cairn.client.cluster;

import io.cairn.protocol.wire.Permit;
import io.cairn.protocol.wire.Token;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;

/** Has a token ready for each attempt at a request to storage. For the client's thread. */
public interface Pass {
    /** For nodes and administrators. */
    Pass NONE = new Pass() {
        @Override
        public <T> CompletableFuture<T> show(Need need, Function<Token, CompletableFuture<T>> attempt) {
            return attempt.apply(Token.getDefaultInstance());
        }
    };

    /** What a request asks of its token. */
    record Need(boolean changes, Predicate<Permit> isCovered) {}

    /** Fails with {@code STALE_ERA} if the file has changed so that no token covers the request any more. */
    <T> CompletableFuture<T> show(Need need, Function<Token, CompletableFuture<T>> attempt);
}
