package io.cairn.cli.command;

import io.cairn.protocol.CairnException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs steps in parallel, in bounded memory, as one thread walks a tree and hands them over. A step waits only for
 * steps that were handed over before it, so waiting for room cannot deadlock.
 */
public final class Tasks implements AutoCloseable {
    private static final int ROOM_BYTES = 64 << 20;
    /** What any step is charged, which allows 256 at once. */
    private static final int LEAST_BYTES = 256 << 10;
    /** A stream holds no more than this, however large its file. */
    private static final int MOST_BYTES = 16 << 20;

    /** Makes a directory ready, and gives the step that completes it after its contents. */
    @FunctionalInterface
    public interface Opening {
        Step open() throws IOException;
    }

    /** The steps within one directory. If it could not be opened it has no closing step, and they are skipped. */
    private record Level(CompletableFuture<Optional<Step>> closing, Phaser steps) {
        Level() {
            this(new CompletableFuture<>(), new Phaser(1));
        }
    }

    private final Session session;
    private final Semaphore room = new Semaphore(ROOM_BYTES);
    private final Deque<Level> levels = new ArrayDeque<>();
    private final AtomicReference<@Nullable Throwable> fatal = new AtomicReference<>();

    public Tasks(Session session) {
        this.session = session;
        levels.push(new Level());
        levels.element().closing().complete(Optional.of(() -> {}));
    }

    /** For a step that uses a call which the client has only in its asynchronous form. */
    public static void await(CompletableFuture<?> call) throws CairnException {
        try {
            call.join();
        } catch (CompletionException e) {
            throw CairnException.from(e);
        }
    }

    /** Starts a step that moves this many bytes. Its failure is treated as by {@link Session#attempt}. */
    public void start(long bytes, Step step) throws IOException {
        start(bytes, step, () -> {});
    }

    /** Until the matching {@link #leave}, steps run after this opening and before the step that it gives. */
    public void enter(Opening opening) throws IOException {
        Level inner = new Level();
        start(
                0,
                () -> inner.closing().complete(Optional.of(opening.open())),
                () -> inner.closing().complete(Optional.empty()));
        levels.push(inner);
    }

    public void leave() throws IOException {
        Level inner = levels.pop();
        start(0, () -> {
            inner.steps().arriveAndAwaitAdvance();
            Optional<Step> closing = inner.closing().join();
            if (closing.isPresent() && fatal.get() == null) {
                closing.get().run();
            }
        });
    }

    /** Waits for all steps, and throws the failure that made the rest pointless, if there was one. */
    public void finish() throws IOException {
        close();
        throwIfFatal();
    }

    /** Waits for all steps. */
    @Override
    public void close() {
        room.acquireUninterruptibly(ROOM_BYTES);
        room.release(ROOM_BYTES);
    }

    private void start(long bytes, Step step, Runnable afterwards) throws IOException {
        throwIfFatal();
        int charge = Math.clamp(bytes, LEAST_BYTES, MOST_BYTES);
        room.acquireUninterruptibly(charge);
        Level level = levels.element();
        level.steps().register();
        Thread.startVirtualThread(() -> {
            try {
                if (level.closing().join().isPresent() && fatal.get() == null) {
                    session.attempt(step);
                }
            } catch (IOException | RuntimeException | Error e) {
                fatal.compareAndSet(null, e);
            } finally {
                afterwards.run();
                level.steps().arriveAndDeregister();
                room.release(charge);
            }
        });
    }

    private void throwIfFatal() throws IOException {
        switch (fatal.get()) {
            case null -> {}
            case IOException failure -> throw failure;
            case Throwable bug -> throw new IllegalStateException(bug);
        }
    }
}
