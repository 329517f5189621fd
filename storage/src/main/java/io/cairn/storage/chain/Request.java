package io.cairn.storage.chain;

import com.google.protobuf.MessageLite;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.netty.buffer.ByteBuf;
import io.netty.util.ReferenceCounted;
import java.util.List;

/** The sender's end of a request. Answers to a notice are dropped. */
public interface Request {
    /** Valid until the call that brought it returns, unless it is retained. */
    ByteBuf payload();

    /** Takes over the payload. */
    void reply(MessageLite message, List<? extends ReferenceCounted> payload);

    void fail(Failure failure);

    /** The id that the request is logged by. */
    default long trace() {
        return 0;
    }

    default void fail(ErrorCode code, String message) {
        fail(Failure.newBuilder().setCode(code).setMessage(message).build());
    }
}
