package io.cairn.client.file;

import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.Layout;
import io.netty.buffer.ByteBuf;
import java.util.List;

/** How a file's bytes are cut into requests. A piece is one request to one object, and so is atomic. */
public final class Pieces {
    public static final int MAX_BYTES = 4 << 20;

    private Pieces() {}

    /** Where the piece that has this position ends at the latest. */
    static long endOf(Layout layout, long position) {
        return position
                + Extent.at(layout, position, MAX_BYTES - position % MAX_BYTES).length();
    }

    /** Joins buffers without copying, and takes them over. */
    static ByteBuf join(List<ByteBuf> parts) {
        return parts.size() == 1
                ? parts.get(0)
                : EventLoops.BUFFERS.compositeDirectBuffer(Integer.MAX_VALUE).addComponents(true, parts);
    }
}
