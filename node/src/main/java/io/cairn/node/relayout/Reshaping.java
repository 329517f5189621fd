package io.cairn.node.relayout;

import static io.cairn.client.cluster.Futures.await;

import io.cairn.client.cluster.Backend;
import io.cairn.client.file.ContentObjects;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a file into objects of another size or striping. A quiet file takes one pass. A busy one is followed until a pass
 * is short, and its writers then wait for the last.
 */
final class Reshaping implements AutoCloseable {
    private static final Duration SHORT = Duration.ofSeconds(1);
    private static final int PASSES = 8;

    private final ShardLink shard;
    private final long inode;
    private final Pace pace;
    private @Nullable ContentCopy copy;

    /** @param pace is told of no time while the copy has writers to catch up with */
    Reshaping(ShardLink shard, long inode, Pace pace) {
        this.shard = shard;
        this.inode = inode;
        this.pace = pace;
    }

    /** False if the file is written faster than it can be copied. Writers are let in again after each hold. */
    boolean run() throws IOException {
        for (int pass = 0; pass < PASSES; pass++) {
            long start = System.nanoTime();
            if (passFreely(pass == 0) || (System.nanoTime() - start < SHORT.toNanos() && passHolding())) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void close() throws IOException {
        ContentCopy dropped = copy;
        copy = null;
        if (dropped != null) {
            dropped.close();
        }
    }

    private boolean passFreely(boolean gentle) throws IOException {
        MetadataReply file = begin(false);
        if (!file.hasLayout()) {
            return true;
        }
        ContentCopy updated;
        try {
            updated = follow(file, gentle);
        } catch (CairnException e) {
            if (e.code() != ErrorCode.EIO
                    || begin(false).getAttributes().getVersion()
                            == file.getAttributes().getVersion()) {
                throw e;
            }
            close(); // The object that is missing may have gone with that change.
            return false;
        }
        return !file.getBeingWritten() && updated.swapInto(file.getAttributes());
    }

    private boolean passHolding() throws IOException {
        MetadataReply file = begin(true);
        if (!file.hasLayout()) {
            return true;
        }
        ContentCopy updated;
        try (var _ = new Hold(shard, inode)) {
            updated = follow(file, false);
        }
        return updated.swapInto(file.getAttributes());
    }

    private MetadataReply begin(boolean hold) throws IOException {
        MetadataReply file = shard.begin(inode, hold);
        if (!file.hasLayout() || !file.getContent().hasCutAt()) {
            return file;
        }
        Backend backend = shard.backend();
        // A recovery finishes the truncate itself, and a hold waits for that.
        if (!file.getBeingWritten()) {
            await(ContentObjects.finishTruncate(backend, inode, file.getContent(), backend.router()::ask));
        }
        return shard.begin(inode, hold);
    }

    private ContentCopy follow(MetadataReply file, boolean gentle) throws IOException {
        ContentCopy current = copy;
        if (current == null || !current.canFollow(file)) {
            close();
            current = new ContentCopy(shard, file);
            copy = current;
        }
        current.follow(file, took -> pace.copied(gentle ? took : Duration.ZERO));
        return current;
    }
}
