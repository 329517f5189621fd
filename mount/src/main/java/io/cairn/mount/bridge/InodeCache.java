package io.cairn.mount.bridge;

import io.cairn.client.cluster.Futures;
import io.cairn.client.inode.Seen;
import io.cairn.mount.fuse.Device;
import io.cairn.mount.fuse.Reply;
import io.cairn.protocol.wire.Attributes;
import io.netty.util.concurrent.EventExecutor;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * The attributes and pages that the kernel has cached. Attributes have a time-out only under <i>cache</i>, and while no
 * page is suspect. Without one, the kernel asks for them before each read, and drops the pages if the mtime is new.
 */
final class InodeCache {
    private static final Duration TIMEOUT = Duration.ofSeconds(1);
    private static final Duration FIRST_RETRY = Duration.ofMillis(1);
    private static final int SKEWS = 997;

    private final EventExecutor loop;
    private final Device device;
    private final Timeouts timeouts = new Timeouts(TIMEOUT, System::nanoTime);
    private final Map<Long, OpenInode> open = new HashMap<>();
    /** Closed files whose pages are still right. */
    private final Recent<Boolean> kept = new Recent<>();

    private int skew;

    InodeCache(EventExecutor loop, Device device) {
        this.loop = loop;
        this.device = device;
    }

    OpenInode open(long inode) {
        OpenInode file = open.computeIfAbsent(inode, _ -> new OpenInode(kept.remove(inode) != null));
        file.opens++;
        return file;
    }

    void release(long inode, OpenInode file) {
        if (--file.opens == 0) {
            open.remove(inode);
            if (file.mayKeepPages()) {
                kept.put(inode, true);
            }
        }
    }

    /** For the reply to a lookup or a stat, which the kernel ignores if an invalidation overtakes it. */
    Reply.Attributes cacheable(Seen seen) {
        long inode = seen.attributes().getInode();
        boolean sound = observe(seen) && !isSuspect(inode);
        return describe(seen.attributes(), 0, sound ? timeouts.grant(inode, seen.trustedUntil()) : 0);
    }

    /** For the reply to a change, which the kernel takes even so. */
    Reply.Attributes uncacheable(Seen seen) {
        observe(seen);
        return describe(seen.attributes(), 0, 0);
    }

    /**
     * For the kernel's check before a read. An mtime that is off by some nanoseconds, and that stat(2) never shows,
     * makes it drop suspect pages. An invalidation would make it ignore this reply, and so keep an old size.
     */
    Reply.Attributes beforeRead(Seen seen) {
        Reply.Attributes attributes = cacheable(seen);
        if (!isSuspect(attributes.node())) {
            return attributes;
        }
        skew = skew % SKEWS + 1;
        return describe(seen.attributes(), skew, 0);
    }

    /** Notes what the client holds, and says whether that is <i>cache</i>. */
    boolean observe(Seen seen) {
        long inode = seen.attributes().getInode();
        boolean cached = seen.cached() && seen.trustedUntil() - System.nanoTime() > 0;
        OpenInode file = open.get(inode);
        if (file != null) {
            int mode = seen.attributes().getMode();
            file.setuid = mode != Types.withoutSetuid(mode);
        }
        if (!cached) {
            distrust(inode);
        } else if (file != null) {
            file.gainCache();
            if (file.isSuspect() && file.cleansing == null) {
                cleanse(inode, file);
            }
        }
        return cached;
    }

    /** Completes when the kernel relies on nothing that it has of the inode. */
    CompletableFuture<?> recall(long inode) {
        distrust(inode);
        OpenInode file = open.get(inode);
        if (file != null && (file.cleansing != null || file.isFilled())) {
            // A read or a write-back can hold it up, but once the attributes run out, the next read drops the pages.
            CompletableFuture<Void> dropped = file.cleansing != null ? file.cleansing : invalidate(inode, true);
            return CompletableFuture.anyOf(
                    dropped, Delays.of(loop, TIMEOUT.plus(Timeouts.SLACK).toNanos()));
        }
        long remaining = timeouts.remaining(inode);
        return remaining == 0
                ? Futures.done()
                : CompletableFuture.anyOf(invalidate(inode, false), Delays.of(loop, remaining));
    }

    CompletableFuture<Void> invalidate(long inode, boolean pages) {
        return invalidate(inode, pages, FIRST_RETRY.toNanos());
    }

    /** An inode that the kernel does not have may be one whose lookup it has yet to finish. */
    private CompletableFuture<Void> invalidate(long inode, boolean pages, long pause) {
        return device.invalidate(inode, pages)
                .thenComposeAsync(
                        found -> found || timeouts.remaining(inode) == 0
                                ? Futures.done()
                                : Delays.of(loop, pause).thenCompose(_ -> invalidate(inode, pages, 2 * pause)),
                        loop);
    }

    /** First lets the kernel take in the size that it is being told. */
    private void cleanse(long inode, OpenInode file) {
        file.cleansing = Delays.of(loop, Timeouts.SLACK.toNanos()).thenCompose(_ -> {
            Runnable finish = file.beginCleansing();
            return invalidate(inode, true).thenRun(() -> {
                file.cleansing = null;
                finish.run();
            });
        });
    }

    void distrust(long inode) {
        kept.remove(inode);
        OpenInode file = open.get(inode);
        if (file != null) {
            file.loseCache();
        }
    }

    private boolean isSuspect(long inode) {
        OpenInode file = open.get(inode);
        return file != null && file.isSuspect();
    }

    private static Reply.Attributes describe(Attributes inode, int skew, long timeout) {
        return new Reply.Attributes(
                inode.getInode(),
                Types.toKernel(inode.getType()),
                inode.getMode(),
                inode.getLinks(),
                inode.getUid(),
                inode.getGid(),
                inode.getDevice(),
                inode.getSize(),
                inode.getAtime(),
                inode.getMtime() + skew,
                inode.getCtime(),
                timeout);
    }
}
