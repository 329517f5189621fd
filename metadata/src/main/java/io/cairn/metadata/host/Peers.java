package io.cairn.metadata.host;

import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.function.Consumer;

/** How a shard reaches the others. It is asked on the shard's loop, and must not block. */
public interface Peers {

    /**
     * Makes one attempt at a call to a shard's leader, as a node. It may be lost, repeated or late.
     *
     * @param respond takes the reply or any failure, at most once and on any thread
     */
    void call(int shard, MetadataRequest request, Consumer<Answer> respond);

    /** The shards are numbered from 1 to this, by the node's map. */
    int count();

    /** Of the node's map. */
    default long epoch() {
        return 0;
    }
}
