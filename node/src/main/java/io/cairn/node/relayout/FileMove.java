package io.cairn.node.relayout;

import static io.cairn.client.cluster.Futures.await;

import io.cairn.client.cluster.Backend;
import io.cairn.client.file.ContentObjects;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import java.io.IOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Brings one file to its policy. A quiet file takes one pass. A busy one is followed until a pass is short, and its
 * writers then wait for the last.
 */
final class FileMove implements AutoCloseable {
    private static final Duration SHORT = Duration.ofSeconds(1);
    private static final int FREE_PASSES = 5;
    private static final int HELD_PASSES = 3;

    private final ShardLink shard;
    private final long inode;
    private final BooleanSupplier leads;
    private @Nullable ContentCopy copy;

    /** The move is given up when {@code leads} turns false. */
    FileMove(ShardLink shard, long inode, BooleanSupplier leads) {
        this.shard = shard;
        this.inode = inode;
        this.leads = leads;
    }

    /** Returns once the file needs no copy any more. */
    void run() throws IOException {
        Duration took = SHORT;
        for (int pass = 0; pass < FREE_PASSES && took.compareTo(SHORT) >= 0; pass++) {
            long start = System.nanoTime();
            if (passFreely(pass == 0)) {
                return;
            }
            took = Duration.ofNanos(System.nanoTime() - start);
        }
        for (int pass = 0; pass < HELD_PASSES && took.compareTo(Hold.LIMIT) < 0; pass++) {
            long start = System.nanoTime();
            if (passHolding()) {
                return;
            }
            took = Duration.ofNanos(System.nanoTime() - start);
        }
        throw new CairnException(ErrorCode.EBUSY, "a file is written faster than it can be copied");
    }

    @Override
    public void close() throws IOException {
        ContentCopy dropped = copy;
        copy = null;
        if (dropped != null) {
            dropped.close();
        }
    }

    /** A gentle pass rests as long as it works, so it slows down as the disks get busy. */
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
        requireLead();
        MetadataReply file = shard.begin(inode, hold);
        if (!file.getContent().hasCutAt()) {
            return file;
        }
        Backend backend = shard.backend();
        // A recovery finishes the truncate itself, and a hold waits for that.
        if (!file.getBeingWritten()) {
            await(ContentObjects.finishTruncate(backend, inode, file.getContent(), backend::ask));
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
        current.follow(file, took -> {
            requireLead();
            if (gentle) {
                Relayout.rest(took.compareTo(SHORT) < 0 ? took : SHORT);
            }
        });
        return current;
    }

    private void requireLead() throws CairnException {
        if (!leads.getAsBoolean()) {
            throw new CairnException(ErrorCode.UNAVAILABLE, "another node leads the shard now");
        }
    }
}
