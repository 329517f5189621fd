package io.cairn.protocol.transport;

import io.netty.channel.EventLoop;
import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;
import org.jspecify.annotations.Nullable;

/** Lets a loop serve a file descriptor beside its connections. Use it on the loop. The descriptor stays the caller's. */
public final class DescriptorWatch {
    private final IoEventLoop loop;
    private final Handle handle;
    private @Nullable IoRegistration registration;

    /** While listening, the loop runs the task whenever the descriptor is readable or has failed. */
    public DescriptorWatch(EventLoop loop, int descriptor, Runnable task) {
        this.loop = (IoEventLoop) loop;
        handle = new Handle(new FileDescriptor(descriptor), task);
    }

    public void listen(boolean on) {
        if (on && registration == null) {
            registration = loop.register(handle).syncUninterruptibly().getNow();
            registration.submit(EpollIoOps.EPOLLIN);
        } else if (!on && registration != null) {
            registration.cancel();
            registration = null;
        }
    }

    private record Handle(FileDescriptor fd, Runnable task) implements EpollIoHandle {
        @Override
        public void handle(IoRegistration registration, IoEvent event) {
            task.run();
        }

        @Override
        public void close() {}
    }
}
