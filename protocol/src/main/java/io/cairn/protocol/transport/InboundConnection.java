package io.cairn.protocol.transport;

import com.google.protobuf.MessageLite;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Revocations;
import io.cairn.protocol.wire.Identity;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.util.ReferenceCounted;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * The node's end of an authenticated connection. It stops reading while the caller has too much unanswered, or leaves
 * its answers unread.
 */
final class InboundConnection extends ChannelInboundHandlerAdapter {
    private static final int MAX_CALLS = 1024;
    private static final long MAX_BYTES = 32 << 20;
    private static final WriteBufferWaterMark UNSENT_BYTES = new WriteBufferWaterMark(4 << 20, 8 << 20);

    private final Channel channel;
    private final Identity caller;
    private final Revocations revocations;
    private final Handler handler;
    /** Frames that were already read when reading stopped. */
    private final Queue<Frame> waiting = new ArrayDeque<>();

    private int calls;
    private long bytes;

    InboundConnection(Channel channel, Identity caller, Revocations revocations, Handler handler) {
        this.channel = channel;
        this.caller = caller;
        this.revocations = revocations;
        this.handler = handler;
        channel.config().setWriteBufferWaterMark(UNSENT_BYTES);
    }

    Identity caller() {
        return caller;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        waiting.add((Frame) message);
        dispatchWaiting();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        // This can fire in the middle of writing a frame.
        channel.eventLoop().execute(this::dispatchWaiting);
    }

    /** The server sends its revocations down every connection when they have changed. */
    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) throws CairnException {
        if (event instanceof Revocations changed) {
            changed.check(caller);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        waiting.forEach(frame -> frame.payload.release());
        waiting.clear();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        Server.refuse(channel, cause);
    }

    void answer(Call call, Frame.Kind kind, MessageLite message, List<? extends ReferenceCounted> payload) {
        if (!channel.eventLoop().inEventLoop()) {
            channel.eventLoop().execute(() -> answer(call, kind, message, payload));
        } else if (call.answered || call.isNotice()) {
            payload.forEach(ReferenceCounted::release);
        } else {
            call.answered = true;
            calls--;
            bytes -= call.frame.size;
            Frame.write(channel, kind, call.frame.id, message, payload);
            if (!waiting.isEmpty() || !channel.config().isAutoRead()) {
                // Not inline: the handler may be in the middle of its own work.
                channel.eventLoop().execute(this::dispatchWaiting);
            }
        }
    }

    private void dispatchWaiting() {
        while (hasRoom() && !waiting.isEmpty()) {
            dispatch(waiting.remove());
        }
        channel.config().setAutoRead(hasRoom());
    }

    private boolean hasRoom() {
        return calls < MAX_CALLS && bytes < MAX_BYTES && channel.isWritable();
    }

    private void dispatch(Frame frame) {
        if (frame.kind != Frame.Kind.CALL && frame.kind != Frame.Kind.NOTICE) {
            frame.payload.release();
            Server.refuse(channel, Frame.malformed("a node takes no " + frame.kind + " frame here"));
            return;
        }
        Call call = new Call(this, frame);
        if (!call.isNotice()) {
            calls++;
            bytes += frame.size;
        }
        try {
            revocations.check(caller);
            handler.handle(call);
        } catch (CairnException e) {
            if (call.isNotice()) {
                Server.refuse(channel, e);
            }
            call.fail(e.failure());
        } catch (RuntimeException e) {
            Server.LOG.log(Level.ERROR, "A request from " + caller.getName() + " failed", e);
            call.fail(CairnException.from(e).failure());
        } finally {
            frame.payload.release();
        }
    }
}
