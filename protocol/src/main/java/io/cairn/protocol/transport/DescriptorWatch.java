package io.cairn.protocol.transport;

import io.netty.channel.EventLoop;
import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;

/** Lets a loop serve a file descriptor beside its connections. Use it on the loop. The descriptor stays the caller's. */
public final class DescriptorWatch {
    private final IoRegistration registration;

    /** While listening, the loop runs the task whenever the descriptor is readable or has failed. */
    public DescriptorWatch(EventLoop loop, int descriptor, Runnable task) {
        registration = ((IoEventLoop) loop)
                .register(new Handle(new FileDescriptor(descriptor), task))
                .syncUninterruptibly()
                .getNow();
    }

    public void listen(boolean on) {
        if (registration.isValid()) {
            registration.submit(on ? EpollIoOps.EPOLLIN : EpollIoOps.NONE);
        }
    }

    public void cancel() {
        registration.cancel();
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
