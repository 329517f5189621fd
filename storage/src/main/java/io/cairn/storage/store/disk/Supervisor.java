package io.cairn.storage.store.disk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The way back from any thread to the event loop, and the one place where the store fails. */
final class Supervisor {
    interface Work {
        void run() throws IOException;
    }

    interface Query<T extends @Nullable Object> {
        T run() throws IOException;
    }

    private final Path disk;
    private final Executor loop;
    private final Consumer<IOException> onFailure;
    private final AtomicReference<@Nullable IOException> failure = new AtomicReference<>();
    private final AtomicBoolean synced = new AtomicBoolean();
    private volatile boolean closed;

    Supervisor(Path disk, Executor loop, Consumer<IOException> onFailure) {
        this.disk = disk;
        this.loop = loop;
        this.onFailure = onFailure;
    }

    static ThreadFactory threads(String job) {
        return Thread.ofPlatform().name("cairn-store-" + job + "-", 0).daemon().factory();
    }

    @Nullable
    IOException failure() {
        return failure.get();
    }

    boolean isRunning() {
        return !closed && failure() == null;
    }

    /** Does the work unless the store has failed, and tells whether it was done. Work that breaks off fails it. */
    boolean attempt(Work work) {
        if (failure() != null) {
            return false;
        }
        try {
            work.run();
            return true;
        } catch (IOException | RuntimeException | Error e) {
            fail(e);
            return false;
        }
    }

    /** A failed store answers no queries, as a commit may have stopped half way. */
    <T extends @Nullable Object> T query(Query<T> query) {
        checkOpen();
        IOException cause = failure();
        if (cause != null) {
            throw new UncheckedIOException(cause);
        }
        try {
            return query.run();
        } catch (IOException e) {
            throw new UncheckedIOException(fail(e));
        }
    }

    /** Fails the store, and gives the failure in the words that its listener hears. */
    IOException fail(Throwable cause) {
        IOException described = new IOException("the disk at " + disk + " has failed: " + cause.getMessage(), cause);
        if (failure.compareAndSet(null, described)) {
            post(() -> onFailure.accept(described));
        }
        return described;
    }

    void post(Runnable task) {
        post(task, () -> {});
    }

    /** Runs {@code task} on the loop, or {@code cleanUp} if the store is closed or the loop has stopped by then. */
    void post(Runnable task, Runnable cleanUp) {
        try {
            loop.execute(() -> (closed ? cleanUp : task).run());
        } catch (RejectedExecutionException _) {
            cleanUp.run();
        }
    }

    /** The device has finished a sync. */
    void noteSync() {
        synced.set(true);
    }

    /** Whether it has since the last call. */
    boolean takeSync() {
        return synced.getAndSet(false);
    }

    void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the store at " + disk + " is closed");
        }
    }

    /** Stops all callbacks, and tells whether this was the first call. */
    boolean close() {
        boolean first = !closed;
        closed = true;
        return first;
    }
}
