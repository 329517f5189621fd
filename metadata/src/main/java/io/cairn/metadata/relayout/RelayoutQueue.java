package io.cairn.metadata.relayout;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.RelayoutTask;
import io.cairn.metadata.stored.TaskOf;
import io.cairn.protocol.wire.RelayoutCounts;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The stored work of re-layout. An inode has at most one task, which counts in one <em>job</em>: the directory whose
 * change last called for it. A job ends with its last task.
 */
public final class RelayoutQueue {
    /** The job that counts the tasks of all others. */
    private static final long ALL = 0;

    public enum Stage {
        SEARCH,
        COPY,
        WAITING,
        ASIDE;

        private Table<RelayoutTask> table() {
            return switch (this) {
                case SEARCH -> Tables.RELAYOUT_SEARCHES;
                case COPY -> Tables.RELAYOUT_FILES;
                case WAITING -> Tables.RELAYOUT_WAITING;
                case ASIDE -> Tables.RELAYOUT_ASIDE;
            };
        }
    }

    public record Task(long inode, Stage stage, RelayoutTask stored) {
        long job() {
            return stored.getJob();
        }

        RelayoutCounts counts() {
            RelayoutCounts.Builder counts = RelayoutCounts.newBuilder();
            return (switch (stage) {
                        case SEARCH -> counts.setDirectories(1);
                        case COPY -> counts.setFilesLeft(1).setBytesLeft(stored.getBytes());
                        case WAITING -> counts.setWaiting(1);
                        case ASIDE ->
                            stored.hasFailure()
                                    ? counts.setFailed(1).setFailure(stored.getFailure())
                                    : counts.setShared(1);
                    })
                    .build();
        }
    }

    private final Transaction transaction;

    public RelayoutQueue(Transaction transaction) {
        this.transaction = transaction;
    }

    public static boolean isRunning(RelayoutCounts job) {
        return job.getDirectories() + job.getFilesLeft() > 0;
    }

    /** {@code sign} is 1 to add, and -1 to subtract. */
    public static RelayoutCounts plus(RelayoutCounts a, RelayoutCounts b, int sign) {
        long failed = a.getFailed() + sign * b.getFailed();
        return RelayoutCounts.newBuilder()
                .setDirectories(a.getDirectories() + sign * b.getDirectories())
                .setFilesLeft(a.getFilesLeft() + sign * b.getFilesLeft())
                .setBytesLeft(a.getBytesLeft() + sign * b.getBytesLeft())
                .setFilesDone(a.getFilesDone() + sign * b.getFilesDone())
                .setBytesDone(a.getBytesDone() + sign * b.getBytesDone())
                .setShared(a.getShared() + sign * b.getShared())
                .setWaiting(a.getWaiting() + sign * b.getWaiting())
                .setFailed(failed)
                .setFailure(failed == 0 ? "" : (failed > a.getFailed() ? b : a).getFailure())
                .build();
    }

    RelayoutCounts total() {
        return job(ALL);
    }

    RelayoutCounts job(long directory) {
        return Objects.requireNonNullElse(
                transaction.get(Tables.RELAYOUT_JOBS, Key.of(directory)), RelayoutCounts.getDefaultInstance());
    }

    List<Row<RelayoutCounts>> jobs(int limit) {
        return transaction.scan(Tables.RELAYOUT_JOBS, Key.EMPTY, Key.of(ALL), limit);
    }

    public @Nullable Task find(long inode) {
        for (Stage stage : Stage.values()) {
            RelayoutTask stored = transaction.get(stage.table(), Key.of(inode));
            if (stored != null) {
                return new Task(inode, stage, stored);
            }
        }
        return null;
    }

    public boolean isAtWork(TaskOf wanted) {
        Task task = find(wanted.getInode());
        return task != null && task.stage() == Stage.COPY && task.stored().getContent() == wanted.getContent();
    }

    /** A scan pays for each deleted row that it passes, so the counts answer for a stage that is empty. */
    List<Task> after(Stage stage, long inode, int limit) {
        RelayoutCounts total = total();
        long count = switch (stage) {
            case SEARCH -> total.getDirectories();
            case COPY -> total.getFilesLeft();
            case WAITING -> total.getWaiting();
            case ASIDE -> total.getShared() + total.getFailed();
        };
        if (count == 0) {
            return List.of();
        }
        return transaction.scan(stage.table(), Key.EMPTY, Key.of(inode), limit).stream()
                .map(row -> new Task(row.key().longAt(0), stage, row.value()))
                .toList();
    }

    /** Replaces the inode's task. */
    public void put(long inode, Stage stage, RelayoutTask.Builder stored) {
        Task task = new Task(inode, stage, stored.build());
        Task old = find(inode);
        if (task.equals(old)) {
            return;
        }
        count(task.job(), task.counts(), 1);
        if (old != null) {
            remove(old);
        }
        transaction.put(stage.table(), Key.of(inode), task.stored());
    }

    public void remove(Task task) {
        transaction.delete(task.stage().table(), Key.of(task.inode()));
        count(task.job(), task.counts(), -1);
    }

    /** Removes a file's task, and counts it as done. */
    void finish(Task task) {
        count(
                task.job(),
                RelayoutCounts.newBuilder()
                        .setFilesDone(1)
                        .setBytesDone(task.stored().getBytes())
                        .build(),
                1);
        remove(task);
    }

    private void count(long job, RelayoutCounts change, int sign) {
        for (long key : List.of(job, ALL)) {
            RelayoutCounts counts = plus(job(key), change, sign);
            if (isRunning(counts)) {
                transaction.put(Tables.RELAYOUT_JOBS, Key.of(key), counts);
            } else if (counts.getShared() + counts.getFailed() + counts.getWaiting() > 0) {
                transaction.put(
                        Tables.RELAYOUT_JOBS,
                        Key.of(key),
                        counts.toBuilder().clearFilesDone().clearBytesDone().build());
            } else {
                transaction.delete(Tables.RELAYOUT_JOBS, Key.of(key));
            }
        }
    }
}
