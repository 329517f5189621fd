package io.cairn.mount.fuse;

import io.netty.buffer.ByteBufAllocator;
import io.netty.util.concurrent.EventExecutor;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The conversation with the kernel over one device. It is made and used on one loop, and never blocks it. */
public final class Connection {
    /** The loop has its other work done between this many requests. */
    private static final int BATCH = 32;
    /** Each holds a buffer. Nothing more is read until one is answered. */
    private static final int MAX_UNANSWERED_WRITES = 64;

    private static final Duration KILL_CHECK = Duration.ofMillis(250);

    private final Device device;
    private final FileSystem files;
    private final Consumer<Boolean> listen;
    private final Inbox inbox;
    private final Encoder encoder;
    private final Waiters waiters;
    private final Future<?> killChecks;
    private final Map<Long, Call> unanswered = new HashMap<>();
    private final CompletableFuture<Handshake> begun = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private int writes;
    private boolean refusing;

    /** The owner calls {@link #receive} whenever the device is readable, unless {@code listen} was last told false. */
    public Connection(
            Device device, EventExecutor loop, ByteBufAllocator buffers, FileSystem files, Consumer<Boolean> listen) {
        this.device = device;
        this.files = files;
        this.listen = listen;
        inbox = new Inbox(device, buffers);
        encoder = new Encoder(device.descriptor(), buffers);
        waiters = new Waiters(loop);
        killChecks = loop.scheduleWithFixedDelay(
                this::releaseKilledWaiters, KILL_CHECK.toNanos(), KILL_CHECK.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Completes when the mount is usable. */
    public CompletableFuture<?> begun() {
        return begun;
    }

    /** Completes when it has been unmounted or aborted. */
    public CompletableFuture<?> ended() {
        return ended;
    }

    public void receive() {
        try {
            for (int i = 0; i < BATCH && writes < MAX_UNANSWERED_WRITES && !ended.isDone(); i++) {
                Call call = inbox.next();
                if (call == null) {
                    return;
                }
                dispatch(call);
            }
        } catch (SystemError e) {
            begun.completeExceptionally(e);
            if (e.is(Errno.ENODEV) || e.is(Errno.ECONNABORTED)) {
                ended.complete(null);
            } else {
                ended.completeExceptionally(e);
            }
            listen.accept(false);
        }
    }

    /** Fails the calls that are waiting, and all later ones. */
    public void refuse() {
        refusing = true;
        writes = 0;
        List.copyOf(unanswered.values()).forEach(call -> abandon(call, Errno.ENOTCONN));
        listen.accept(!ended.isDone());
    }

    /** Closes the device. It follows {@link #refuse}, once the owner has stopped listening and invalidating. */
    public void close() {
        killChecks.cancel(false);
        inbox.close();
        device.close();
        ended.complete(null);
    }

    private void dispatch(Call call) {
        switch (call.opcode) {
            case Opcode.FORGET, Opcode.BATCH_FORGET -> {}
            case Opcode.INIT -> begin(call, Handshake.read(inbox.arguments()));
            case Opcode.INTERRUPT -> {
                // The kernel sends it only for a request that has been read, so an unknown one has been answered.
                Call target = unanswered.get(inbox.arguments().getLong());
                if (target != null) {
                    target.interrupted = true;
                }
            }
            default -> serve(call);
        }
    }

    private void begin(Call call, Handshake kernel) {
        if (kernel.isSupported()) {
            files.begin(kernel);
            encoder.send(call.unique, kernel);
            begun.complete(kernel);
        } else {
            encoder.send(call.unique, new Reply.Failure(Errno.EPROTO));
            begun.completeExceptionally(new IOException("the kernel speaks FUSE %s.%s. Linux 4.20 or later is needed."
                    .formatted(kernel.major(), kernel.minor())));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // This is where a call's chain of futures ends.
    private void serve(Call call) {
        Operation operation = refusing ? null : inbox.operation(call);
        if (operation == null) {
            encoder.send(call.unique, new Reply.Failure(refusing ? Errno.ENOTCONN : unsupported(call.opcode)));
            return;
        }
        CompletableFuture<? extends Reply> reply = files.serve(call, operation);
        if (reply.isDone()) {
            answer(call, reply.resultNow());
            return;
        }
        unanswered.put(call.unique, call);
        countWrite(call, 1);
        reply.thenAccept(late -> {
            countWrite(call, -1);
            if (unanswered.remove(call.unique, call)) {
                answer(call, late);
                return;
            }
            if (late instanceof Reply.Data data) {
                data.bytes().release();
            }
            call.unheard();
        });
    }

    /** After ENOSYS, the kernel does without that kind of request for good. */
    private static Errno unsupported(int opcode) {
        return switch (opcode) {
            case Opcode.IOCTL -> Errno.ENOTTY;
            case Opcode.RENAME2 -> Errno.EINVAL;
            default -> Errno.ENOSYS;
        };
    }

    private void answer(Call call, Reply reply) {
        if (!encoder.send(call.unique, reply)) {
            call.unheard();
        }
    }

    private void countWrite(Call call, int change) {
        if (call.opcode == Opcode.WRITE && !refusing) {
            boolean wasListening = writes < MAX_UNANSWERED_WRITES;
            writes += change;
            if (wasListening != (writes < MAX_UNANSWERED_WRITES)) {
                listen.accept(!wasListening);
            }
        }
    }

    private void releaseKilledWaiters() {
        long now = System.nanoTime();
        for (Call call : unanswered.values()) {
            if (now - call.receivedAt > KILL_CHECK.toNanos()) {
                waiters.ifKilled(call, () -> abandon(call, Errno.EINTR));
            }
        }
    }

    /** The work goes on, and its reply is dropped. */
    private void abandon(Call call, Errno errno) {
        call.interrupted = true;
        if (unanswered.remove(call.unique, call)) {
            encoder.send(call.unique, new Reply.Failure(errno));
        }
    }
}
