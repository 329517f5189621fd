package io.cairn.client;

import io.cairn.client.cluster.ClientLoop;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Layout;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/**
 * Adds records to the end of a file, beside any number of other clients. Each record lands once, whole, right after
 * another: there is no padding or framing. Any number of threads may share one appender, and their records share syncs.
 */
public final class RecordAppender implements Closeable {
    private static final int MAX_UNANSWERED_BYTES = 16 << 20;
    /** What a record costs beside its bytes, so that tiny ones are bounded too. */
    private static final int OVERHEAD_BYTES = 256;

    private final Action action;
    private final FileHandle handle;
    private final int maxRecordBytes;
    private final Semaphore room = new Semaphore(MAX_UNANSWERED_BYTES, true);

    RecordAppender(CairnPath path, FileHandle handle, Layout layout) {
        this.action = new Action("append to", path);
        this.handle = handle;
        this.maxRecordBytes = Layouts.maxRecordBytes(layout.getObjectSize());
    }

    /** A quarter of the file's object size, and at most 16 MiB. */
    public int maxRecordBytes() {
        return maxRecordBytes;
    }

    /** Gives the record's offset, once it is durable and visible. */
    public long append(byte[] record) throws IOException {
        return append(ByteBuffer.wrap(record));
    }

    /** Appends the remaining bytes as one record. */
    public long append(ByteBuffer record) throws IOException {
        long offset = Futures.await(start(record));
        record.position(record.limit());
        return offset;
    }

    /**
     * As {@link #append}, without the wait. Records land in the order of the calls, and after a failure none that follows
     * lands. The bytes are copied before this returns, which waits while 16 MiB are unanswered.
     */
    public CompletableFuture<Long> appendAsync(byte[] record) {
        return start(ByteBuffer.wrap(record));
    }

    /** Waits for the records in flight. */
    @Override
    public void close() throws IOException {
        room.acquireUninterruptibly(MAX_UNANSWERED_BYTES);
        room.release(MAX_UNANSWERED_BYTES);
        action.await(handle.close());
    }

    private CompletableFuture<Long> start(ByteBuffer record) {
        int length = record.remaining();
        if (length == 0) {
            return action.explain(Futures.failed(ErrorCode.EINVAL, "a record has at least one byte"));
        }
        if (length > maxRecordBytes) {
            return action.explain(Futures.failed(
                    ErrorCode.EFBIG,
                    "the record has %d bytes, and this file takes at most %d. Split it, or use larger objects."
                            .formatted(length, maxRecordBytes)));
        }
        // A callback cannot wait.
        int cost = ClientLoop.isCurrent() ? 0 : Math.min(length + OVERHEAD_BYTES, MAX_UNANSWERED_BYTES);
        if (cost > 0) {
            room.acquireUninterruptibly(cost);
        }
        return action.explain(
                handle.appendRecord(Bytes.copyOf(record, length)).whenComplete((offset, thrown) -> room.release(cost)));
    }
}
