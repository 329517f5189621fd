package io.cairn.metadata.relayout;

import static java.util.Objects.requireNonNull;

import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.consult.Mail;
import io.cairn.metadata.relayout.RelayoutQueue.Stage;
import io.cairn.metadata.relayout.RelayoutQueue.Task;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.RelayoutTask;
import io.cairn.metadata.tree.Policies;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.FindRelayouts;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.NameChange;
import io.cairn.protocol.wire.Policy;
import io.cairn.protocol.wire.RelayoutCounts;
import io.cairn.protocol.wire.RelayoutOffer;
import io.cairn.protocol.wire.SetPolicy;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Queues the files that do not follow their policy, and tells how far they have come. */
public final class RelayoutSearch {
    private static final int DIRECTORIES_AT_ONCE = 16;
    private static final int ENTRIES_AT_ONCE = 256;
    private static final int OFFERED_AT_ONCE = 64;
    private static final int WAITING_AT_ONCE = 256;

    /** With more jobs than this, any path shows the progress of them all. */
    private static final int JOBS_TOLD_APART = 1024;

    private final Tree tree;
    private final Policies policies;
    private final RelayoutQueue queue;

    private final RelayoutPost post;
    private final RelayoutNotes notes;
    private final SpanningTransaction span;

    public RelayoutSearch(
            Transaction transaction, SpanningTransaction span, Policies policies, Mail mail, RelayoutNotes notes) {
        this.tree = new Tree(transaction);
        this.policies = policies;
        this.queue = new RelayoutQueue(transaction);
        this.span = span;
        this.post = new RelayoutPost(span, mail);
        this.notes = notes;
    }

    /** A policy that is set again is searched again, which also retries what was set aside. */
    public void policySet(Inode directory, SetPolicy request) {
        Policy policy = request.getPolicy();
        boolean sets = policy.hasReplicas() || policy.hasErasure() || policy.hasObjectSize() || policy.hasStripe();
        boolean drops = request.getInheritList().stream().anyMatch(part -> part != SetPolicy.Part.TRASH);
        if ((sets || drops) && mayHaveEntries(directory)) {
            notes.forgetFamilies();
            queueSearch(directory.number(), directory);
        }
    }

    /** For a file that has come into its directory, or was planned before it came. */
    public void arrived(Inode file) throws Refusal {
        Layout wanted = wantedBy(file);
        if (wanted == null || RelayoutRules.follows(file, wanted)) {
            return;
        }
        if (wanted.equals(file.content().getLayout())
                && file.content().getSharedCount() == 0
                && span.isHere(file)
                && queue.find(file.number()) == null) {
            awaitQuiet(file);
        } else {
            put(
                    file.number(),
                    Stage.COPY,
                    taskFor(file.place().directory(), file).setPatient(true));
        }
    }

    /** For the inodes that a commit of writes has changed. */
    public void written(Collection<Inode> inodes) {
        for (Inode file : inodes) {
            if (file.isFile()
                    && !file.place().isOrphan()
                    && RelayoutRules.hasDataToCode(file, file.content().getLayout())
                    && queue.find(file.number()) == null) {
                awaitQuiet(file);
            }
        }
    }

    private void awaitQuiet(Inode file) {
        queue.put(
                file.number(),
                Stage.WAITING,
                taskFor(file.place().directory(), file).setPatient(true));
    }

    /** Has the files at and below an inode coded now, unless they are being written. */
    public void hurry(Inode inode) {
        if (inode.isDirectory()) {
            queueSearch(inode.number(), inode);
        } else if (inode.isFile()) {
            queue.put(inode.number(), Stage.COPY, taskFor(inode.place().directory(), inode));
        }
    }

    /** A tree that moves during a search might slip past it, whatever its policy. */
    public void moved(List<NameChange> names) throws Refusal {
        notes.forgetFamilies();
        for (NameChange name : names) {
            Inode inode = name.getInode() == 0 ? null : tree.find(name.getInode());
            if (inode == null) {
                continue;
            }
            if (inode.isFile()) {
                arrived(inode);
            } else if (mayHaveEntries(inode)) {
                directoryMoved(inode, names);
            }
        }
    }

    /** The layout that a file should have, by its first name. Null if it has been deleted. */
    @Nullable
    Layout wantedBy(Inode file) throws Refusal {
        Inode directory = tree.find(file.place().directory());
        return directory == null || !isLive(directory) ? null : policies.layoutIn(directory);
    }

    public RelayoutOffer offer(FindRelayouts request, long now) throws Refusal {
        int budget = ENTRIES_AT_ONCE;
        for (Task task : queue.after(Stage.SEARCH, 0, DIRECTORIES_AT_ONCE)) {
            // With several shards, each further directory could start the try again.
            if (budget > 0 && (budget == ENTRIES_AT_ONCE || span.isAlone() || isWhollyHere(task))) {
                // An earlier search of this step may have taken the task over.
                budget -= search(requireNonNull(queue.find(task.inode())), budget);
            }
        }
        RelayoutOffer.Builder offer =
                RelayoutOffer.newBuilder().setSearching(queue.total().getDirectories() > 0);
        Stage stage = switch (request.getAmong()) {
            case QUEUED, UNRECOGNIZED -> Stage.COPY;
            case SET_ASIDE -> Stage.ASIDE;
            case WAITING -> Stage.WAITING;
        };
        for (Task task :
                queue.after(stage, request.getAfter(), stage == Stage.WAITING ? WAITING_AT_ONCE : OFFERED_AT_ONCE)) {
            Inode waiting = stage == Stage.WAITING && span.owns(task.inode()) ? tree.find(task.inode()) : null;
            if (waiting == null || RelayoutRules.isQuiet(waiting, now)) {
                offer.addFiles(task.inode());
            }
            offer.setLast(task.inode());
        }
        return offer.build();
    }

    /** The jobs at and below an inode, and those above it that may yet reach it. */
    public RelayoutCounts progress(Inode inode) throws Refusal {
        if (!inode.isDirectory()) {
            Task task = queue.find(inode.number());
            if (task != null) {
                return task.counts();
            }
            Layout wanted = inode.isFile() ? wantedBy(inode) : null;
            boolean due = wanted != null && !RelayoutRules.follows(inode, wanted);
            return RelayoutCounts.newBuilder()
                    .setDirectories(due ? queue.total().getDirectories() : 0)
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
                        sum,
                        job.value().toBuilder()
                                .clearShared()
                                .clearFailed()
                                .clearWaiting()
                                .build(),
                        1);
            }
        }
        return sum;
    }

    /** Returns how many entries it looked at. A directory with a damaged record holds up no other. */
    private int search(Task task, int limit) {
        if (task.stored().getDoubtful() && !post.anySearched()) {
            queue.remove(task);
            return 0;
        }
        if (!task.stored().getDoubtful()) {
            notes.searched();
        }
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
                        task.stored().toBuilder()
                                .clearDoubtful()
                                .setAfter(children.getLast().name()));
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
        if (mayHaveEntries(child)) {
            // A doubt is settled once, for the whole tree.
            put(child.number(), Stage.SEARCH, RelayoutTask.newBuilder().setJob(search.job()));
        } else if (child.isFile()
                && child.place().directory() == search.inode()
                // A task that is outdated may have a move to drop.
                && (!RelayoutRules.follows(child, wanted) || queue.find(child.number()) != null)) {
            put(child.number(), Stage.COPY, taskFor(search.job(), child));
        }
    }

    private void queueSearch(long job, Inode directory) {
        notes.searched();
        put(directory.number(), Stage.SEARCH, RelayoutTask.newBuilder().setJob(job));
    }

    private void directoryMoved(Inode directory, List<NameChange> names) throws Refusal {
        if (crossPolicies(names) || (span.isAlone() && queue.total().getDirectories() > 0)) {
            queueSearch(directory.number(), directory);
        } else if (!span.isAlone() && queue.find(directory.number()) == null) {
            queue.put(
                    directory.number(),
                    Stage.SEARCH,
                    RelayoutTask.newBuilder().setJob(directory.number()).setDoubtful(true));
        }
    }

    private void put(long inode, Stage stage, RelayoutTask.Builder task) {
        if (post.isForeign(inode)) {
            post.send(inode, stage, task);
        } else {
            queue.put(inode, stage, task);
        }
    }

    /** A copy, or a split directory's own record, does not tell. */
    private boolean mayHaveEntries(Inode inode) {
        return inode.stored().getEntries() > 0 || (inode.isDirectory() && !span.isWhole(inode));
    }

    private static RelayoutTask.Builder taskFor(long job, Inode file) {
        return RelayoutTask.newBuilder()
                .setJob(job)
                .setBytes(file.attributes().getSize())
                .setContent(file.content().getId());
    }

    private boolean isWhollyHere(Task search) throws Refusal {
        return span.owns(search.inode()) && span.isWhole(tree.referenced(search.inode()));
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
