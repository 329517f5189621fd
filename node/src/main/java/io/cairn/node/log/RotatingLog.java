package io.cairn.node.log;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.cairn.protocol.PrivateFiles;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * A log of messages that keeps to a size by dropping its oldest file. Only its own thread touches the disk: if that
 * hangs, the queue fills and further messages are dropped. Any thread may call it.
 */
public final class RotatingLog<T extends MessageLite> implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(RotatingLog.class.getName());
    private static final int MAX_TASKS = 64;
    private static final int IDLE_SECONDS = 10;
    private static final int SCAN_SECONDS = 2;

    /** A file is full once it has reached its size, so it may be longer by one batch. */
    public record Shape(int files, int bytesPerFile, boolean synced) {}

    private final Path base;
    private final LogFiles files;
    private final Parser<T> parser;
    private final ToLongFunction<T> key;
    private final ThreadPoolExecutor thread;
    private boolean failing;

    /** The files are named as {@code base}, with a dot and a number. */
    public RotatingLog(Path base, Shape shape, Parser<T> parser, ToLongFunction<T> key) {
        this.base = base;
        this.files = new LogFiles(base, shape);
        this.parser = parser;
        this.key = key;
        this.thread = new ThreadPoolExecutor(
                1,
                1,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(MAX_TASKS),
                Thread.ofPlatform().name(base.getFileName() + "-log").daemon().factory());
        thread.allowCoreThreadTimeOut(true);
    }

    /** The batch is asked for on the log's thread. Returns whether there was room in the queue. */
    public boolean append(Supplier<List<T>> batch) {
        try {
            thread.execute(() -> write(batch.get()));
            return true;
        } catch (RejectedExecutionException full) {
            return false;
        }
    }

    /** Shows the visitor, on the log's thread, each message with such a key. It fails if the disk does not answer. */
    public CompletableFuture<Void> scan(LongPredicate wanted, Consumer<T> visitor) {
        CompletableFuture<Void> done = new CompletableFuture<Void>().orTimeout(SCAN_SECONDS, TimeUnit.SECONDS);
        try {
            thread.execute(() -> read(wanted, visitor, done));
        } catch (RejectedExecutionException full) {
            done.completeExceptionally(full);
        }
        return done;
    }

    /** Gives what is queued a moment to reach the disk. */
    @Override
    public void close() {
        thread.shutdown();
        try {
            thread.awaitTermination(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void write(List<T> batch) {
        try {
            PrivateFiles.createDirectories(base.resolveSibling(""));
            files.append(batch.stream()
                    .map(message -> new LogFiles.Entry(key.applyAsLong(message), message.toByteString()))
                    .toList());
            failing = false;
        } catch (IOException e) {
            complain(e);
        }
    }

    private void read(LongPredicate wanted, Consumer<T> visitor, CompletableFuture<Void> done) {
        if (done.isDone()) {
            return;
        }
        try {
            files.scan((found, body) -> {
                if (wanted.test(found)) {
                    visitor.accept(parser.parseFrom(body));
                }
            });
            done.complete(null);
        } catch (IOException e) {
            complain(e);
            done.completeExceptionally(e);
        }
    }

    private void complain(IOException cause) {
        if (!failing) {
            failing = true;
            LOG.log(Level.WARNING, () -> "Cannot use the log " + base + ": " + cause.getMessage());
        }
    }
}
