package io.cairn.cli.files;

import io.cairn.client.DirectoryEntry;
import io.cairn.client.FileStatus;
import io.cairn.client.TreeVisitor;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;

/** Adds up the trees that it is shown, and reports each entry once its sum is known. */
final class DiskUsage implements TreeVisitor {
    record Sum(long bytes, long files) {
        static final Sum NOTHING = new Sum(0, 0);

        Sum plus(Sum other) {
            return new Sum(bytes + other.bytes, files + other.files);
        }
    }

    @FunctionalInterface
    interface Report {
        void accept(DirectoryEntry entry, int depth, Sum sum);
    }

    private final boolean treesMayOverlap;
    private final Report report;
    private final Set<Long> counted = new HashSet<>();
    /** One for each open directory, above one for the total. */
    private final Deque<Sum> sums = new ArrayDeque<>();

    DiskUsage(boolean treesMayOverlap, Report report) {
        this.treesMayOverlap = treesMayOverlap;
        this.report = report;
        sums.push(Sum.NOTHING);
    }

    @Override
    public void visit(DirectoryEntry entry) {
        FileStatus status = entry.status();
        if (status.isDirectory()) {
            sums.push(Sum.NOTHING);
        } else if ((status.links() == 1 && !treesMayOverlap) || counted.add(status.inode())) {
            add(entry, new Sum(status.size(), 1));
        }
    }

    @Override
    public void leave(DirectoryEntry directory) {
        add(directory, sums.pop());
    }

    Sum total() {
        return sums.getLast();
    }

    private void add(DirectoryEntry entry, Sum sum) {
        sums.push(sums.pop().plus(sum));
        report.accept(entry, sums.size() - 1, sum);
    }
}
