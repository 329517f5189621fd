package io.cairn.storage.chain;

import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.StorageRequest;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** What a disk does for a group during one {@link Term}. */
interface Part {
    /** The part of a disk that has none. */
    Part NONE = new Part() {};

    /** Takes a message of the term's chain version. The caller keeps the payload. */
    default void receive(ChainMessage message, ByteBuf payload) {}

    default Held.Attempt serve(StorageRequest message, Request request) {
        request.fail(ErrorCode.UNAVAILABLE, "this disk does not serve the group");
        return Held.Attempt.DONE;
    }

    /** The manager has recorded the term's version as active. It may say so more than once. */
    default void activate() {}

    default void tick() {}

    /** Null unless the disk serves the group now. */
    default @Nullable Mender mender() {
        return null;
    }

    /** The term is over: answers whoever still waits, and releases what is held. */
    default void stop() {}
}
