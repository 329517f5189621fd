package io.cairn.protocol.transport;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.TimeUnit;

/** The threads and buffers that the transport runs on. */
public final class EventLoops {
    /** Chunks of 16 MiB, so that each holds several of the largest common payloads and is seldom given back. */
    private static final int CHUNK_ORDER = 11;

    /** Lets a disk take a payload straight from its buffer. */
    private static final int DMA_ALIGNMENT = 512;

    /** Where payloads come from. */
    public static final ByteBufAllocator BUFFERS = new PooledByteBufAllocator(
            true,
            0,
            PooledByteBufAllocator.defaultNumDirectArena(),
            PooledByteBufAllocator.defaultPageSize(),
            CHUNK_ORDER,
            PooledByteBufAllocator.defaultSmallCacheSize(),
            PooledByteBufAllocator.defaultNormalCacheSize(),
            false,
            DMA_ALIGNMENT);

    private EventLoops() {}

    /** A daemon thread that can own both connections and the state behind them, which then needs no lock. */
    public static EventLoop start(String name) {
        return new SingleThreadIoEventLoop(null, new DefaultThreadFactory(name, true), EpollIoHandler.newFactory());
    }

    /** Closes the loop's connections, runs its queued tasks and waits for its thread to end. */
    public static void stop(EventLoop loop) {
        loop.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
