package io.cairn.storage.chain;

import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.StorageRequest;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;

/** Requests that came a moment too early. They are tried again in order, and refused if that takes too long. */
final class Held {
    private static final int MAX_REQUESTS = 4096;
    private static final long MAX_BYTES = 64 << 20;

    enum Attempt {
        DONE,
        EARLY,
        /** The group can start no mutation now. Later ones stay behind this one, so that it cannot starve. */
        CROWDED
    }

    private static final class Waiter {
        final StorageRequest message;
        final Request request;
        int ticks;

        Waiter(StorageRequest message, Request request) {
            this.message = message;
            this.request = request;
        }
    }

    interface Dispatcher {
        Attempt attempt(StorageRequest message, Request request);
    }

    private final Dispatcher dispatcher;
    private final Queue<Waiter> waiters = new ArrayDeque<>();
    private final Set<Long> crowdedGroups = new HashSet<>();
    private long bytes;

    Held(Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
    }

    void serveOrHold(StorageRequest message, Request request) {
        if (serve(message, request)) {
            return;
        }
        if (waiters.size() >= MAX_REQUESTS || bytes >= MAX_BYTES) {
            request.fail(ErrorCode.UNAVAILABLE, "the disk has too many requests waiting");
            return;
        }
        bytes += size(message, request);
        request.payload().retain();
        waiters.add(new Waiter(message, request));
    }

    void retry() {
        crowdedGroups.clear();
        for (int left = waiters.size(); left > 0; left--) {
            Waiter waiter = waiters.remove();
            if (serve(waiter.message, waiter.request)) {
                release(waiter);
            } else if (waiter.ticks > Timing.DISK_TICKS_PER_SECOND) {
                waiter.request.fail(ErrorCode.UNAVAILABLE, "the group is busy, or its chain is being changed");
                release(waiter);
            } else {
                waiters.add(waiter);
            }
        }
    }

    void tick() {
        waiters.forEach(waiter -> waiter.ticks++);
        retry();
    }

    private boolean serve(StorageRequest message, Request request) {
        if (message.hasMutation() && !crowdedGroups.isEmpty() && crowdedGroups.contains(message.getGroup())) {
            return false;
        }
        Attempt attempt = dispatcher.attempt(message, request);
        if (attempt == Attempt.CROWDED) {
            crowdedGroups.add(message.getGroup());
        }
        return attempt == Attempt.DONE;
    }

    private void release(Waiter waiter) {
        bytes -= size(waiter.message, waiter.request);
        waiter.request.payload().release();
    }

    private static long size(StorageRequest message, Request request) {
        return (long) message.getSerializedSize() + request.payload().readableBytes();
    }
}
