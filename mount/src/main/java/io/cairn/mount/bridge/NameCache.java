package io.cairn.mount.bridge;

import io.cairn.client.cluster.Futures;
import io.cairn.client.inode.Found;
import io.netty.util.concurrent.EventExecutor;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * The names that the kernel has cached. They are never invalidated: that takes the directory's lock, which a call may
 * hold while it waits for another mount, and the kernel's revalidation of a name can undo it. Their time-outs are
 * short instead, and a recall waits them out. Asking again costs only a look into the client's cache.
 */
final class NameCache {
    private static final Duration TIMEOUT = Duration.ofMillis(50);
    private static final Duration ABSTINENCE = Duration.ofSeconds(5);

    private final EventExecutor loop;
    private final Timeouts directories = new Timeouts(TIMEOUT, System::nanoTime);
    private final Timeouts abstaining = new Timeouts(ABSTINENCE, System::nanoTime);

    NameCache(EventExecutor loop) {
        this.loop = loop;
    }

    long timeout(long directory, Found name) {
        return name.cached() && abstaining.remaining(directory) == 0
                ? directories.grant(directory, name.trustedUntil())
                : 0;
    }

    CompletableFuture<Void> recall(long directory) {
        return Delays.of(loop, directories.remaining(directory));
    }

    /**
     * A renamed entry takes its time-out along. If nobody would recall it there, the rename must outwait it, and the
     * next ones from that directory are spared the wait.
     */
    CompletableFuture<Void> moved(long from, long to, boolean cachedThere) {
        long remaining = directories.remaining(from);
        if (from == to || remaining == 0) {
            return Futures.done();
        } else if (cachedThere) {
            directories.extend(to, remaining);
            return Futures.done();
        }
        abstaining.extend(from, ABSTINENCE.toNanos());
        return Delays.of(loop, remaining);
    }
}
