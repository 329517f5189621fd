package io.cairn.metadata.span;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.stored.Answer;
import io.cairn.metadata.stored.PeerRequest;
import io.cairn.protocol.wire.MetadataRequest;
import java.time.Duration;
import java.util.function.Consumer;

/** What a leader's work with other shards needs of its term. Every callback runs on the loop, and none after the term. */
public interface Line {
    int shardCount();

    /** One attempt, which is answered within a bounded time, if only with a failure, and never before this returns. */
    void call(int shard, MetadataRequest request, Consumer<Answer> respond);

    void after(Duration delay, Runnable task);

    Transaction begin();

    void commit(Transaction transaction, Runnable committed);

    default void call(int shard, PeerRequest.Builder request, Consumer<Answer> respond) {
        call(shard, Participant.wrap(request), respond);
    }
}
