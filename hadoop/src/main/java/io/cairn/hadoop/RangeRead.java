package io.cairn.hadoop;

import io.cairn.client.CairnFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.hadoop.fs.FileRange;

/** One range of a vectored read. All are in flight together, each straight into the caller's buffer. */
final class RangeRead {
    /** What one range has in flight, so that a long one does not need its size again in the client's memory. */
    private static final int STEP_BYTES = 8 << 20;

    /** The caller's callbacks may block, which the client's own thread must not. */
    private static final Executor CALLBACKS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "cairn-vectored-read");
        thread.setDaemon(true);
        return thread;
    });

    private final CairnFile file;
    private final FileRange range;
    private final ByteBuffer buffer;
    private final Consumer<ByteBuffer> release;
    private final CompletableFuture<ByteBuffer> result = new CompletableFuture<>();

    private RangeRead(CairnFile file, FileRange range, ByteBuffer buffer, Consumer<ByteBuffer> release) {
        this.file = file;
        this.range = range;
        this.buffer = buffer.clear().limit(range.getLength());
        this.release = release;
    }

    /** A range's buffer goes to its future, or to {@code release} if it fails. */
    static void startAll(
            CairnFile file,
            List<? extends FileRange> ranges,
            IntFunction<ByteBuffer> allocate,
            Consumer<ByteBuffer> release)
            throws EOFException {
        for (FileRange range : ranges) {
            if (range.getLength() < 0) {
                throw new IllegalArgumentException("the length of " + range + " is negative");
            }
            if (range.getOffset() < 0) {
                throw new EOFException("the offset of " + range + " is negative");
            }
        }
        for (FileRange range : ranges) {
            RangeRead read = new RangeRead(file, range, allocate.apply(range.getLength()), release);
            range.setData(read.result);
            read.readFrom(0);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Either outcome goes to the result.
    private void readFrom(int done) {
        int wanted = Math.min(range.getLength() - done, STEP_BYTES);
        try {
            file.readAsync(buffer.slice(done, wanted), range.getOffset() + done)
                    .whenCompleteAsync(
                            (count, failure) -> {
                                if (failure != null) {
                                    fail(failure);
                                } else if (count < wanted) {
                                    fail(new EOFException("the file ends before " + range + " does"));
                                } else if (done + wanted < range.getLength()) {
                                    readFrom(done + wanted);
                                } else {
                                    result.complete(buffer);
                                }
                            },
                            CALLBACKS);
        } catch (IOException e) {
            fail(e);
        }
    }

    private void fail(Throwable failure) {
        try {
            release.accept(buffer);
        } finally {
            result.completeExceptionally(failure);
        }
    }
}
