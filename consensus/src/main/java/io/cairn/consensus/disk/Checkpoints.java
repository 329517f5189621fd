package io.cairn.consensus.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * A store's checkpoints. Each is a whole database, in a directory named {@code index-term} for the last entry that it
 * holds. It gets that name only once it is durable, and loses it before it is deleted.
 */
public final class Checkpoints {
    private static final Pattern NAME = Pattern.compile("(\\d{1,18})-(\\d{1,18})");

    /** Raft replicates bugs too, so older states are worth having. */
    private static final int KEPT = 3;

    /** How many checkpoints, with the log between them, may pile up for a follower that is catching up. */
    private static final int MOST_KEPT = 16;

    private final NavigableMap<Long, SnapshotInfo> byIndex = new ConcurrentSkipListMap<>();
    private final Path directory;
    private final RocksStore store;

    public Checkpoints(Path directory, RocksStore store) {
        this.directory = directory;
        this.store = store;
    }

    /** Finds the checkpoints on disk, and deletes those that a crash left unfinished. */
    public synchronized void load() throws IOException {
        for (Path entry : Directories.list(directory)) {
            Matcher name = NAME.matcher(entry.getFileName().toString());
            if (name.matches()) {
                remember(TermIndex.valueOf(Long.parseLong(name.group(2)), Long.parseLong(name.group(1))));
            } else if (entry.equals(draft())) {
                FileUtils.deleteFully(entry);
            }
        }
    }

    public @Nullable SnapshotInfo latest() {
        Map.Entry<Long, SnapshotInfo> latest = byIndex.lastEntry();
        return latest == null ? null : latest.getValue();
    }

    /** Sets the store back, or forward, to the latest checkpoint, and returns the last entry that it then holds. */
    public synchronized TermIndex restoreLatest() throws IOException {
        SnapshotInfo latest = latest();
        store.restore(latest == null ? null : pathOf(latest.getTermIndex()));
        return latest == null ? TermIndex.INITIAL_VALUE : latest.getTermIndex();
    }

    /** Adds a checkpoint of the store. */
    public synchronized void take() throws IOException {
        FileUtils.deleteFully(draft());
        store.checkpointTo(draft());
        publishDraft();
    }

    /** Adds a checkpoint that another member sent, whose files need not be synced and may be deleted afterwards. */
    public synchronized void adopt(Path received, long expectedBytes) throws IOException {
        Directories.cloneDatabase(received, draft());
        long bytes = 0;
        for (Path file : Directories.list(draft())) {
            Directories.sync(file);
            bytes += Files.size(file);
        }
        if (bytes != expectedBytes) {
            throw new IOException(
                    "the checkpoint in " + received + " has " + bytes + " of " + expectedBytes + " bytes");
        }
        Directories.sync(draft());
        publishDraft();
    }

    private void publishDraft() throws IOException {
        TermIndex position = store.positionOf(draft());
        if (!byIndex.containsKey(position.getIndex())) {
            Files.move(draft(), pathOf(position), StandardCopyOption.ATOMIC_MOVE);
            Directories.sync(directory);
            remember(position);
        }
    }

    private void remember(TermIndex position) throws IOException {
        List<FileInfo> files = new ArrayList<>();
        for (Path file : Directories.list(pathOf(position))) {
            files.add(new FileInfo(file, null));
        }
        byIndex.put(position.getIndex(), new FileListSnapshotInfo(files, position));
    }

    /**
     * Deletes old checkpoints, and returns the index up to which the log may be purged. That is normally the last
     * checkpoint but one, so that a follower which was briefly away catches up by log.
     *
     * @param slowestFollower the last index of the follower that is furthest behind; it may be receiving a checkpoint
     */
    public synchronized long trim(long slowestFollower) throws IOException {
        Long previous = byIndex.isEmpty() ? null : byIndex.lowerKey(byIndex.lastKey());
        if (previous == null || (slowestFollower < previous && byIndex.size() < MOST_KEPT)) {
            return RaftLog.INVALID_LOG_INDEX;
        }
        while (byIndex.size() > KEPT) {
            FileUtils.deleteFully(draft());
            Files.move(pathOf(byIndex.pollFirstEntry().getValue().getTermIndex()), draft());
        }
        FileUtils.deleteFully(draft());
        return previous;
    }

    private Path draft() {
        return directory.resolve("draft");
    }

    private Path pathOf(TermIndex position) {
        return directory.resolve(position.getIndex() + "-" + position.getTerm());
    }
}
