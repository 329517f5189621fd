package io.cairn.client;

import io.cairn.protocol.wire.TrashedItem;
import java.time.Duration;
import java.time.Instant;

/**
 * A name that was deleted.
 *
 * @param path the one that it had. It follows a directory above it that is renamed later.
 * @param version tells apart the items of one path
 * @param timeLeft until it expires, while the cluster runs
 */
public record TrashItem(
        CairnPath path,
        long version,
        boolean isDirectory,
        long size,
        int owner,
        int deleter,
        Instant deleted,
        Duration timeLeft) {
    static TrashItem of(TrashedItem item) {
        return new TrashItem(
                CairnPath.ROOT.resolve(item.getPath()),
                item.getKey().getVersion(),
                item.getIsDirectory(),
                item.getSize(),
                item.getOwner(),
                item.getDeleter(),
                Instant.EPOCH.plusNanos(item.getDeletedAt()),
                Duration.ofSeconds(item.getSecondsLeft()));
    }
}
