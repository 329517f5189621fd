package io.cairn.consensus.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.ratis.server.storage.RaftStorageDirectory;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * Does for Ratis's files what Ratis leaves undone. It syncs their bytes but never their names, refuses to start on a
 * write that power loss has torn, and keeps the remains of failed transfers.
 */
public final class RaftFiles {
    private static final String OPEN_SEGMENT = "log_inprogress_";

    private final Path root;
    private final Path log;
    private final Path incoming;
    private final Path installed;
    private volatile @Nullable Path syncedSegment;

    public RaftFiles(RaftStorageDirectory directory) {
        this.root = directory.getRoot().toPath();
        this.log = directory.getCurrentDir().toPath();
        this.incoming = directory.getTmpDir().toPath();
        this.installed = directory.getStateMachineDir().toPath();
    }

    /** Prepares the files after any kind of stop, before Ratis reads the log. */
    public void recover(long checkpointIndex) throws IOException {
        forgetTransfers();
        Path open = openSegment();
        if (open != null) {
            long first = Long.parseLong(open.getFileName().toString().substring(OPEN_SEGMENT.length()));
            long last = first + TornTail.cut(open) - 1;
            if (last < checkpointIndex) {
                // The crash came between installing a checkpoint and purging the log. Ratis would purge the closed
                // segments, but append to this one across the gap.
                Files.delete(open);
            }
        }
        syncNames();
        Directories.sync(root);
        Directories.sync(root.resolve(".."));
    }

    /** Makes the latest vote and list of members durable: Ratis replaces their files by renaming. */
    public void syncNames() throws IOException {
        Directories.sync(log);
    }

    /** Makes the name of the segment that is being written durable, if it is new. */
    public void syncNewSegment() throws IOException {
        Path synced = syncedSegment;
        if (synced == null || !Files.exists(synced)) {
            syncedSegment = openSegment();
            syncNames();
        }
    }

    /** After a truncation, a new segment may take the name of the old. */
    public void truncated() {
        syncedSegment = null;
    }

    private @Nullable Path openSegment() throws IOException {
        return Directories.list(log).stream()
                .filter(file -> file.getFileName().toString().startsWith(OPEN_SEGMENT))
                .findAny()
                .orElse(null);
    }

    /** Where Ratis gathers the files of a checkpoint that it is receiving. */
    public Path transferDirectory(String requestId) throws IOException {
        return FileUtils.resolveFullPath(incoming.toFile(), "snapshot-" + requestId)
                .toPath();
    }

    /** Deletes what has been received, but for one transfer. */
    public void forgetTransfersExcept(String requestId) throws IOException {
        Path kept = transferDirectory(requestId).getFileName();
        for (Path transfer : Files.exists(incoming) ? Directories.list(incoming) : List.<Path>of()) {
            if (!transfer.getFileName().equals(kept)) {
                FileUtils.deleteFully(transfer);
            }
        }
    }

    /** Deletes all that has been received. */
    public void forgetTransfers() throws IOException {
        FileUtils.deleteFully(incoming);
        Directories.recreate(installed);
    }
}
