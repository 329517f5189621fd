package io.cairn.protocol.transport;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.Identity;
import io.netty.buffer.ByteBuf;
import io.netty.util.ReferenceCounted;
import java.util.List;

/**
 * A request that a node has received. It must be answered, from any thread; the first answer counts. A notice needs no
 * answer, and drops any that it is given.
 */
public final class Call {
    private final InboundConnection connection;
    final Frame frame;
    /** Belongs to the connection's event loop. */
    boolean answered;

    Call(InboundConnection connection, Frame frame) {
        this.connection = connection;
        this.frame = frame;
    }

    public Identity caller() {
        return connection.caller();
    }

    /** Whether the sender used {@link Dialer#send}, and so waits for nothing. */
    public boolean isNotice() {
        return frame.kind == Frame.Kind.NOTICE;
    }

    public <T> T request(Parser<T> parser) throws CairnException {
        return frame.header(parser);
    }

    /** Valid until the handler returns; retain it to keep it longer. */
    public ByteBuf payload() {
        return frame.payload;
    }

    public void reply(MessageLite message) {
        reply(message, List.of());
    }

    /** Answers with a payload of {@link ByteBuf}s and {@link FileSlice}s, and takes them over. */
    public void reply(MessageLite message, List<? extends ReferenceCounted> payload) {
        connection.answer(this, Frame.Kind.REPLY, message, payload);
    }

    public void fail(Failure failure) {
        if (failure.equals(Dialer.CLOSED)) {
            // That is about the node's own calls. Its caller can go on with another node.
            fail(ErrorCode.UNAVAILABLE, "the node is stopping");
        } else {
            connection.answer(this, Frame.Kind.FAILURE, failure, List.of());
        }
    }

    public void fail(ErrorCode code, String message) {
        fail(Failure.newBuilder().setCode(code).setMessage(message).build());
    }
}
