package io.cairn.protocol.transport;

import io.cairn.protocol.CairnException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a connection's bytes into frames. It also picks the buffers that the socket is read into, so that a large
 * payload lands in its own buffer and is never copied. After a malformed frame it drops all input.
 */
final class FrameDecoder extends ChannelInboundHandlerAdapter {
    private static final int HANDSHAKE_BYTES = 8 << 10;
    private static final int READ_BYTES = 16 << 10;

    private final ByteBuffer prefix = ByteBuffer.allocate(Frame.PREFIX_BYTES);
    private ByteBuffer header = ByteBuffer.allocate(0);
    private @Nullable Frame partial;
    /** A buffer may have more room than was asked for, so its capacity does not say where the payload ends. */
    private int payloadEnd;
    /** The unfilled part of the partial frame's payload, while the socket is being read into it. */
    private @Nullable ByteBuf window;

    private boolean authenticated;
    private boolean encrypted;
    private boolean broken;

    /** Lifts the small limit that keeps a stranger from claiming memory. */
    void authenticated() {
        authenticated = true;
    }

    /** Cipher text cannot be read straight into a payload. */
    void encrypted() {
        encrypted = true;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        context.channel().config().setRecvByteBufAllocator(new ReadBuffers());
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        if (partial != null) {
            partial.payload.release();
            partial = null;
        }
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Equal bytes do not make it the window.
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf in = (ByteBuf) message;
        try {
            if (in == window && partial != null) {
                window = null;
                partial.payload.writerIndex(partial.payload.writerIndex() + in.readableBytes());
                emitIfWhole(context, partial);
            } else {
                decode(context, in);
            }
        } catch (CairnException e) {
            broken = true;
            context.fireExceptionCaught(e);
        } finally {
            in.release();
        }
    }

    private void decode(ChannelHandlerContext context, ByteBuf in) throws CairnException {
        while (in.isReadable() && !broken && !context.isRemoved()) {
            if (partial == null) {
                if (!fill(prefix, in)) {
                    return;
                }
                partial = begin();
            }
            if (fill(header, in)) {
                partial.payload.writeBytes(in, Math.min(in.readableBytes(), missing(partial)));
                emitIfWhole(context, partial);
            }
        }
    }

    private Frame begin() throws CairnException {
        int kind = Byte.toUnsignedInt(prefix.flip().get());
        long id = prefix.getLong();
        long headerLength = Integer.toUnsignedLong(prefix.getInt());
        long payloadLength = Integer.toUnsignedLong(prefix.getInt());
        prefix.clear();
        if (kind >= Frame.KINDS.size()) {
            throw Frame.malformed("its kind, " + kind + ", is unknown");
        }
        checkLength("header", headerLength, authenticated ? Frame.MAX_HEADER_BYTES : HANDSHAKE_BYTES);
        checkLength("payload", payloadLength, authenticated ? Frame.MAX_PAYLOAD_BYTES : 0);
        header = ByteBuffer.allocate((int) headerLength);
        payloadEnd = (int) payloadLength;
        ByteBuf payload = payloadEnd == 0 ? Unpooled.EMPTY_BUFFER : EventLoops.BUFFERS.directBuffer(payloadEnd);
        return new Frame(Frame.KINDS.get(kind), id, header.array(), payload);
    }

    private static void checkLength(String part, long length, int limit) throws CairnException {
        if (length > limit) {
            throw Frame.malformed("its " + part + " has " + length + " bytes, and the limit is " + limit);
        }
    }

    private static boolean fill(ByteBuffer target, ByteBuf in) {
        int count = Math.min(target.remaining(), in.readableBytes());
        in.readBytes(target.array(), target.arrayOffset() + target.position(), count);
        return !target.position(target.position() + count).hasRemaining();
    }

    private int missing(Frame frame) {
        return payloadEnd - frame.payload.writerIndex();
    }

    private void emitIfWhole(ChannelHandlerContext context, Frame frame) {
        if (missing(frame) == 0) {
            partial = null;
            context.fireChannelRead(frame);
        }
    }

    private final class ReadBuffers extends DefaultMaxMessagesRecvByteBufAllocator {
        @Override
        public MaxMessageHandle newHandle() {
            return new MaxMessageHandle() {
                @Override
                public int guess() {
                    return READ_BYTES;
                }

                @Override
                public ByteBuf allocate(ByteBufAllocator unused) {
                    window = null;
                    if (partial == null || header.hasRemaining() || missing(partial) < READ_BYTES) {
                        return EventLoops.BUFFERS.directBuffer(READ_BYTES);
                    }
                    if (encrypted) {
                        return EventLoops.BUFFERS.directBuffer(Pacer.BATCH_BYTES);
                    }
                    ByteBuf payload = partial.payload;
                    window = payload.retainedSlice(payload.writerIndex(), missing(partial))
                            .clear();
                    return window;
                }
            };
        }
    }
}
