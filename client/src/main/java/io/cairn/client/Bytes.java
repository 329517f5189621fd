package io.cairn.client;

import io.cairn.protocol.transport.EventLoops;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;

/** Moves bytes between a caller's buffers and the library's. */
final class Bytes {
    private Bytes() {}

    /** Moves as many bytes as one has and the other has room for. */
    static void copy(ByteBuf from, ByteBuffer to) {
        int limit = to.limit();
        from.readBytes(to.limit(to.position() + Math.min(from.readableBytes(), to.remaining())));
        to.limit(limit);
    }

    /** The next bytes of a buffer, which is left as it is. */
    static ByteBuf copyOf(ByteBuffer source, int count) {
        return EventLoops.BUFFERS.directBuffer(count).writeBytes(source.slice(source.position(), count));
    }
}
