package io.cairn.protocol.transport;

import io.netty.buffer.ByteBuf;

/** The answer to a call. Whoever receives it releases the payload. */
public record Reply<T>(T message, ByteBuf payload) {
    /** The message, for an answer that should have no payload. */
    public T withoutPayload() {
        payload.release();
        return message;
    }
}
