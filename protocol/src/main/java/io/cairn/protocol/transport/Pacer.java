package io.cairn.protocol.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.PendingWriteQueue;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import org.jspecify.annotations.Nullable;

/**
 * Hands what is written to TLS one batch at a time, as the socket takes it. So a connection holds one batch of cipher
 * text however much is queued, that batch is still in the processor's cache when it is sent, and a {@link FileSlice} is
 * read only when its turn has come. What waits here counts against the channel's water marks.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class Pacer extends ChannelDuplexHandler {
    static final int BATCH_BYTES = 256 << 10;

    private final Channel channel;
    /** It is tied to one event loop, so it is made anew when the connection moves to another. */
    private @Nullable PendingWriteQueue waiting;
    /** How much of the queue's first message has been passed on. */
    private int offset;

    private boolean batchIsOut;
    private boolean sending;

    Pacer(Channel channel) {
        this.channel = channel;
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (waiting == null) {
            waiting = new PendingWriteQueue(channel);
        }
        waiting.add(message, promise);
    }

    @Override
    public void flush(ChannelHandlerContext context) {
        if (sending) {
            return;
        }
        sending = true;
        try {
            while (!batchIsOut && waiting != null && !waiting.isEmpty() && channel.isActive()) {
                sendBatch(context, waiting);
            }
        } catch (IOException e) {
            context.fireExceptionCaught(e);
            context.close();
            discard();
        } finally {
            sending = false;
        }
        if (!channel.isActive()) {
            discard();
        }
    }

    @Override
    public void channelUnregistered(ChannelHandlerContext context) {
        discard();
        context.fireChannelUnregistered();
    }

    private void sendBatch(ChannelHandlerContext context, PendingWriteQueue queue) throws IOException {
        ChannelFuture last;
        int room = BATCH_BYTES;
        do {
            ReferenceCounted message = (ReferenceCounted) queue.current();
            int left = Frame.length(message) - offset;
            int length = Math.min(room, left);
            ByteBuf piece = message instanceof ByteBuf bytes
                    ? bytes.retainedSlice(bytes.readerIndex() + offset, length)
                    : ((FileSlice) message).read(offset, length);
            offset = length == left ? 0 : offset + length;
            room -= length;
            last = context.write(piece, length == left ? queue.remove().unvoid() : context.newPromise());
        } while (room > 0 && !queue.isEmpty());
        batchIsOut = true;
        last.addListener(sent -> {
            batchIsOut = false;
            flush(context);
        });
        context.flush();
    }

    private void discard() {
        offset = 0;
        PendingWriteQueue dropped = waiting;
        waiting = null;
        if (dropped != null) {
            dropped.removeAndFailAll(new ClosedChannelException());
        }
    }
}
