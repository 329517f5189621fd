package io.cairn.metadata.access;

import static io.cairn.protocol.wire.ErrorCode.EACCES;
import static io.cairn.protocol.wire.ErrorCode.ESTALE;

import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.protocol.wire.Permit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a caller gets by inode number, for one try at one request: what some path would give now, and the files that a
 * token shows it to have opened.
 */
public final class Reach {
    private static final int MAX_FURTHER_NAMES = 1024;

    private final Tree tree;
    private final Caller caller;
    private final Subtree subtree;
    private final Supplier<Permit> proof;
    private @Nullable Permit opened;

    /** @param proof gives the permit of a file that the caller has open, or else an empty one */
    public Reach(Tree tree, Caller caller, Supplier<Permit> proof) {
        this.tree = tree;
        this.caller = caller;
        this.subtree = new Subtree(tree, caller.identity());
        this.proof = proof;
    }

    public Caller caller() {
        return caller;
    }

    public Subtree subtree() {
        return subtree;
    }

    /** For a number that the caller gave. */
    public Inode get(long number) throws Refusal {
        return require(tree.get(number));
    }

    /** As {@link #get}, or a passage. */
    Inode getOrPass(long number) throws Refusal {
        Inode inode = tree.get(number);
        return subtree.isPassage(inode) ? inode : require(inode);
    }

    public Inode require(Inode inode) throws Refusal {
        if (hasPathTo(inode) || opened().getInode() == inode.number()) {
            return inode;
        }
        if (!subtree.contains(inode.home())) {
            throw subtree.outside();
        }
        throw inode.place().isOrphan()
                ? Refusal.of(ESTALE, "the file has been deleted")
                : Refusal.of(EACCES, "cannot search a directory above it");
    }

    /** For an inode that is named by its number. */
    public void requireAccess(Inode inode, boolean read, boolean write) throws Refusal {
        if ((read && !mayRead(inode)) || (write && !mayWrite(inode))) {
            throw Refusal.of(EACCES);
        }
    }

    public boolean mayRead(Inode inode) throws Refusal {
        return (caller.mayWhileOpen(inode, true, false) && hasPathTo(inode))
                || (opened().getInode() == inode.number() && opened().getRead());
    }

    public boolean mayWrite(Inode inode) throws Refusal {
        return (caller.mayWhileOpen(inode, false, true) && hasPathTo(inode))
                || (opened().getInode() == inode.number() && opened().getWrite());
    }

    /** Whether any of an inode's names is in the subtree, or its last was. */
    public boolean isInSubtree(Inode inode) throws Refusal {
        return subtree.contains(inode.home()) || hasPathTo(inode);
    }

    private boolean hasPathTo(Inode inode) throws Refusal {
        if (inode.place().isOrphan()) {
            // A mount opens from its cache, with no token.
            return caller.isRoot() && subtree.contains(inode.home());
        }
        if (subtree.isTop(inode) || (caller.isRoot() && subtree.isEverything()) || mayEnter(inode.home())) {
            return true;
        }
        if (!inode.hasOneName()) {
            for (Place name : tree.aliases(inode.number(), null, MAX_FURTHER_NAMES)) {
                if (mayEnter(name.directory())) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Whether a directory can be searched, and each one from the subtree's top down to it. */
    private boolean mayEnter(long number) throws Refusal {
        for (long current = number; current > 0; ) {
            Inode directory = tree.referenced(current);
            if (!caller.maySearch(directory)) {
                return false;
            }
            if (subtree.isTop(directory)) {
                return true;
            }
            current = directory.home();
        }
        return false;
    }

    private Permit opened() {
        if (opened == null) {
            opened = proof.get();
        }
        return opened;
    }
}
