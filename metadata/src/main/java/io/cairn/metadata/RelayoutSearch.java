package io.cairn.metadata;

import static java.util.Objects.requireNonNull;

import io.cairn.consensus.Row;
import io.cairn.metadata.RelayoutQueue.Stage;
import io.cairn.metadata.RelayoutQueue.Task;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.RelayoutTask;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.FindRelayouts;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.NameChange;
import io.cairn.protocol.wire.Policy;
import io.cairn.protocol.wire.RelayoutCounts;
import io.cairn.protocol.wire.RelayoutOffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Queues the files that do not follow their policy, and tells how far they have come. */
final class RelayoutSearch {
    private static final int DIRECTORIES_AT_ONCE = 16;
    private static final int ENTRIES_AT_ONCE = 256;
    private static final int OFFERED_AT_ONCE = 64;

    /** With more jobs than this, any path shows the progress of them all. */
    private static final int JOBS_TOLD_APART = 1024;

    private final Tree tree;
    private final Policies policies;
    private final RelayoutQueue queue;

    RelayoutSearch(Tree tree, Policies policies, RelayoutQueue queue) {
        this.tree = tree;
        this.policies = policies;
        this.queue = queue;
    }

    /** A policy that is set again is searched again, which also retries what was set aside. */
    void policySet(Inode directory, Policy policy) {
        if ((policy.hasReplicas() || policy.hasObjectSize() || policy.hasStripe())
                && directory.stored().getEntries() > 0) {
            queueSearch(directory.number(), directory);
        }
    }

    /** For a file that has come into its directory, or was planned before it came. */
    void arrived(Inode file) throws Refusal {
        if (layoutDue(file) != null) {
            queueCopy(file.place().directory(), file);
        }
    }

    /** A tree that moves during a search might slip past it, whatever its policy. */
    void moved(List<NameChange> names) throws Refusal {
        for (NameChange name : names) {
            Inode inode = name.getInode() == 0 ? null : tree.find(name.getInode());
            if (inode == null) {
                continue;
            }
            if (inode.isFile()) {
                arrived(inode);
            } else if (inode.stored().getEntries() > 0
                    && (queue.total().getDirectories() > 0 || crossPolicies(names))) {
                queueSearch(inode.number(), inode);
            }
        }
    }

    /** The layout that a file lacks, by its first name. Null if it has that, or has been deleted. */
    @Nullable
    Layout layoutDue(Inode file) throws Refusal {
        Inode directory = tree.find(file.place().directory());
        if (directory == null) {
            return null;
        }
        Layout wanted = policies.layoutIn(directory);
        return wanted.equals(file.content().getLayout()) || !isLive(directory) ? null : wanted;
    }

    RelayoutOffer offer(FindRelayouts request) {
        int budget = ENTRIES_AT_ONCE;
        for (Task task : queue.after(Stage.SEARCH, 0, DIRECTORIES_AT_ONCE)) {
            if (budget > 0) {
                // An earlier search of this step may have taken the task over.
                budget -= search(requireNonNull(queue.find(task.inode())), budget);
            }
        }
        RelayoutOffer.Builder offer =
                RelayoutOffer.newBuilder().setSearching(queue.total().getDirectories() > 0);
        queue.after(request.getSetAside() ? Stage.ASIDE : Stage.COPY, request.getAfter(), OFFERED_AT_ONCE)
                .forEach(task -> offer.addFiles(task.inode()));
        return offer.build();
    }

    /** The jobs at and below an inode, and those above it that may yet reach it. */
    RelayoutCounts progress(Inode inode) throws Refusal {
        if (!inode.isDirectory()) {
            Task task = queue.find(inode.number());
            return task != null
                    ? task.counts()
                    : RelayoutCounts.newBuilder()
                            .setDirectories(
                                    inode.isFile() && layoutDue(inode) != null
                                            ? queue.total().getDirectories()
                                            : 0)
                            .build();
        }
        List<Row<RelayoutCounts>> jobs = queue.jobs(JOBS_TOLD_APART + 1);
        if (jobs.size() > JOBS_TOLD_APART) {
            return queue.total();
        }
        RelayoutCounts sum = RelayoutCounts.getDefaultInstance();
        for (Row<RelayoutCounts> job : jobs) {
            long top = job.key().longAt(0);
            if (isWithin(top, inode.number())) {
                sum = RelayoutQueue.plus(sum, job.value(), 1);
            } else if (RelayoutQueue.isRunning(job.value()) && isWithin(inode.number(), top)) {
                sum = RelayoutQueue.plus(
                        sum, job.value().toBuilder().clearShared().clearFailed().build(), 1);
            }
        }
        return sum;
    }

    /** Returns how many entries it looked at. A directory with a damaged record holds up no other. */
    private int search(Task task, int limit) {
        try {
            Inode directory = tree.find(task.inode());
            if (directory == null || !isLive(directory)) {
                queue.remove(task);
                return 0;
            }
            Layout wanted = policies.layoutIn(directory);
            List<Tree.Child> children =
                    tree.children(task.inode(), task.stored().getAfter(), limit);
            for (Tree.Child child : children) {
                consider(task, child.inode(), wanted);
            }
            if (children.size() < limit) {
                queue.remove(task);
            } else {
                queue.put(
                        task.inode(),
                        Stage.SEARCH,
                        task.stored().toBuilder().setAfter(children.getLast().name()));
            }
            return children.size();
        } catch (Refusal damaged) {
            queue.put(
                    task.inode(),
                    Stage.ASIDE,
                    task.stored().toBuilder()
                            .setFailure(damaged.answer().getFailure().getMessage()));
            return limit;
        }
    }

    private void consider(Task search, Inode child, Layout wanted) {
        if (child.stored().getEntries() > 0) {
            queueSearch(search.job(), child);
        } else if (child.isFile() && child.place().directory() == search.inode()) {
            if (!child.content().getLayout().equals(wanted)) {
                queueCopy(search.job(), child);
                return;
            }
            Task outdated = queue.find(child.number());
            if (outdated != null) {
                queue.remove(outdated);
            }
        }
    }

    private void queueSearch(long job, Inode directory) {
        queue.put(directory.number(), Stage.SEARCH, RelayoutTask.newBuilder().setJob(job));
    }

    private void queueCopy(long job, Inode file) {
        queue.put(
                file.number(),
                Stage.COPY,
                RelayoutTask.newBuilder().setJob(job).setBytes(file.attributes().getSize()));
    }

    private boolean crossPolicies(List<NameChange> names) throws Refusal {
        Set<Layout> layouts = new HashSet<>();
        for (NameChange name : names) {
            layouts.add(policies.layoutIn(tree.referenced(name.getDirectory())));
        }
        return layouts.size() > 1;
    }

    private boolean isLive(Inode directory) throws Refusal {
        return isWithin(directory.number(), Defaults.ROOT_INODE);
    }

    /** Unlike the tree's, this allows for directories that have been deleted. */
    private boolean isWithin(long directory, long ancestor) throws Refusal {
        for (Inode current = tree.find(directory);
                current != null;
                current = tree.find(current.place().directory())) {
            if (current.number() == ancestor) {
                return true;
            }
        }
        return false;
    }
}
