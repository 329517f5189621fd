package io.cairn.client.file;

import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Lock;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.SetLock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * Keeps a second output stream off a file, since each writes at offsets of its own. The lock rides on the file's first
 * and last commits, so it costs a new file no request.
 */
public final class StreamLock {
    private static final AtomicLong OWNERS = new AtomicLong();

    private enum State {
        /** The file has no name yet. */
        WANTED,
        HELD,
        /** The stream is closing, and all its bytes are buffered. */
        ENDING,
        OVER
    }

    private final long owner = OWNERS.incrementAndGet();
    private State state = State.WANTED;

    /** For the request that makes the stream's file. */
    public MetadataRequest.Builder takenBy(MetadataRequest.Builder create) {
        if (state != State.WANTED) {
            return create;
        }
        state = State.HELD;
        return create.setStreamLock(lock(Lock.Mode.EXCLUSIVE));
    }

    /** For a file that exists. */
    CompletableFuture<?> take(Holder holder, long inode) {
        state = State.HELD;
        return Futures.recover(set(holder, inode, Lock.Mode.EXCLUSIVE), ErrorCode.EAGAIN, () -> {
            state = State.OVER;
            return Futures.failed(
                    ErrorCode.EBUSY,
                    "another stream is writing it. Try again when that is closed, or 10 s after its program has died.");
        });
    }

    void close() {
        state = state == State.HELD ? State.ENDING : State.OVER;
    }

    /** Sends a commit or a surrender, and with it the end of a stream that is closing. */
    CompletableFuture<MetadataReply> endedBy(
            MetadataRequest.Builder request, Function<MetadataRequest.Builder, CompletableFuture<MetadataReply>> send) {
        if (state != State.ENDING) {
            return send.apply(request);
        }
        return send.apply(request.setStreamLock(lock(Lock.Mode.UNLOCKED))).thenApply(reply -> {
            state = State.OVER;
            return reply;
        });
    }

    /** For a closed stream that had nothing left to commit, or failed to. */
    CompletableFuture<?> release(Holder holder, long inode) {
        return state == State.ENDING ? set(holder, inode, Lock.Mode.UNLOCKED) : Futures.done();
    }

    private CompletableFuture<MetadataReply> set(Holder holder, long inode, Lock.Mode mode) {
        return holder.change(MetadataRequest.newBuilder()
                .setSetLock(SetLock.newBuilder().setInode(inode).setLock(lock(mode))));
    }

    private Lock.Builder lock(Lock.Mode mode) {
        return Lock.newBuilder().setStream(true).setOwner(owner).setMode(mode);
    }
}
