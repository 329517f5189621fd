package io.cairn.mount.bridge;

import com.google.protobuf.ByteString;
import io.cairn.client.behind.Loss;
import io.cairn.client.cluster.Futures;
import io.cairn.mount.fuse.Errno;
import io.cairn.mount.fuse.Reply;
import io.cairn.protocol.CairnException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Turns failures into error numbers, and logs the reasons that EIO cannot carry, one a second at most. */
final class Failures {
    private static final long QUIET_NANOS = Duration.ofSeconds(1).toNanos();

    private final Consumer<String> log;
    private long quietUntil = System.nanoTime();
    private long unlogged;

    Failures(Consumer<String> log) {
        this.log = log;
    }

    Reply reply(String action, long inode, Throwable thrown) {
        CairnException failure = CairnException.from(thrown);
        Errno errno = Types.toKernel(failure.code());
        if (errno == Errno.EIO) {
            note(action, inode, failure);
        }
        return new Reply.Failure(errno);
    }

    /** For work whose failure no call will report. */
    void watch(String action, long inode, CompletableFuture<?> work) {
        Futures.when(work, _ -> {}, failure -> note(action, inode, failure));
    }

    /** Nothing is left out, since no program has heard of these. */
    void lost(Loss loss, BiFunction<Long, ByteString, String> describe) {
        log.accept("A change that was written behind has failed, and those after it are dropped (%d in all): %s"
                .formatted(loss.changes().size(), loss.cause().getMessage()));
        for (int i = 0; i < loss.changes().size(); i++) {
            Loss.Item change = loss.changes().get(i);
            log.accept("%s: %s %s"
                    .formatted(
                            i < loss.doubtful() ? "perhaps lost" : "lost",
                            change.action(),
                            describe.apply(change.directory(), change.name())));
        }
    }

    private void note(String action, long inode, CairnException failure) {
        long now = System.nanoTime();
        if (now - quietUntil < 0) {
            unlogged++;
            return;
        }
        String others = unlogged == 0 ? "" : " (after " + unlogged + " failures that were not logged)";
        log.accept("%s failed on inode %s: %s%s".formatted(action, inode, failure.getMessage(), others));
        quietUntil = now + QUIET_NANOS;
        unlogged = 0;
    }
}
