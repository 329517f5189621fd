package io.cairn.metadata.access;

import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.ErrorCode.ELOOP;
import static io.cairn.protocol.wire.ErrorCode.ENAMETOOLONG;
import static io.cairn.protocol.wire.ErrorCode.ENOENT;
import static io.cairn.protocol.wire.ErrorCode.ENOTDIR;

import com.google.protobuf.ByteString;
import io.cairn.metadata.capability.Observer;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.Limits;
import io.cairn.protocol.wire.Location;
import org.jspecify.annotations.Nullable;

/** Resolves paths as path_resolution(7) describes, for one caller. No walk leaves its {@link Subtree} and passages. */
public final class PathWalk {
    private static final int MAX_HOPS = 40;

    /** How a walk gets from a component that is not the last to the directory that it stands for. */
    @FunctionalInterface
    public interface Descent {
        Inode enter(Slot slot) throws Refusal;
    }

    private final Tree tree;
    private final Reach reach;
    private final Subtree subtree;
    private final Observer observer;
    /** The symbolic links followed for the current path. */
    private int hops;

    public PathWalk(Tree tree, Reach reach, Observer observer) {
        this.observer = observer;
        this.tree = tree;
        this.reach = reach;
        this.subtree = reach.subtree();
    }

    /** What the location names. {@code follow} is about a symbolic link in the last place. */
    public Inode find(Location location, boolean follow) throws Refusal {
        return subtree.requireInside(findOrPass(location, follow));
    }

    /** As {@link #find}, but it may be a passage. */
    public Inode findOrPass(Location location, boolean follow) throws Refusal {
        return location.getPath().isEmpty() ? reach.getOrPass(location.getBase()) : resolve(towards(location), follow);
    }

    /** Walks up to the last component, which need not exist. */
    public Slot lastOf(Location location) throws Refusal {
        Slot slot = towards(location);
        subtree.requireInside(slot.directory());
        return slot;
    }

    /** As {@link #lastOf}, but that may lie in a passage, where no name that can be looked up is vacant. */
    public Slot towards(Location location) throws Refusal {
        return towards(location, this::enter);
    }

    public Slot towards(Location location, Descent descent) throws Refusal {
        ByteString path = location.getPath();
        checkPath(path);
        hops = 0;
        Inode start = isAbsolute(path) ? tree.get(Defaults.ROOT_INODE) : reach.getOrPass(location.getBase());
        if (!start.isDirectory()) {
            throw Refusal.of(ENOTDIR);
        }
        return walk(start, path, descent);
    }

    /** The last component of a symbolic link's target. */
    public Slot follow(Slot slot, Inode link) throws Refusal {
        if (++hops > MAX_HOPS) {
            throw Refusal.of(ELOOP);
        }
        ByteString target = link.attributes().getTarget();
        return walk(isAbsolute(target) ? tree.get(Defaults.ROOT_INODE) : slot.directory(), target, this::enter);
    }

    /** What is in the slot, without following it. */
    public @Nullable Inode lookUp(Slot slot) throws Refusal {
        if (slot.name().size() > Limits.NAME_BYTES) {
            throw Refusal.of(ENAMETOOLONG, "a name has at most " + Limits.NAME_BYTES + " bytes");
        }
        return switch (slot.kind()) {
            case NAME -> entryIn(slot);
            case DOT, ROOT -> slot.directory();
            case DOT_DOT -> tree.parentOf(slot.directory());
        };
    }

    /** What must be in the slot, without following it. */
    public Inode occupant(Slot slot) throws Refusal {
        Inode inode = lookUp(slot);
        if (inode == null) {
            throw Refusal.of(ENOENT);
        }
        return inode;
    }

    /** The directory that a component stands for. Refusals name it, since the caller knows only the whole path. */
    public Inode enter(Slot slot) throws Refusal {
        Inode found = lookUp(slot);
        if (found == null) {
            throw Refusal.of(ENOENT, Refusal.quote(slot.name()) + " does not exist");
        }
        if (found.isSymlink()) {
            return enter(follow(slot, found));
        }
        if (!found.isDirectory()) {
            throw Refusal.of(ENOTDIR, Refusal.quote(slot.name()) + " is a file");
        }
        return found;
    }

    /** For a path, or the target of a new symbolic link. */
    public static void checkPath(ByteString path) throws Refusal {
        if (path.isEmpty()) {
            throw Refusal.of(ENOENT, "the path is empty");
        }
        if (path.size() > Limits.PATH_BYTES) {
            throw Refusal.of(ENAMETOOLONG, "a path has at most " + Limits.PATH_BYTES + " bytes");
        }
        if (contains(path, (char) 0)) {
            throw Refusal.of(EINVAL, "a path cannot hold a NUL byte");
        }
    }

    public static boolean contains(ByteString bytes, char wanted) {
        for (int i = 0; i < bytes.size(); i++) {
            if (bytes.byteAt(i) == wanted) {
                return true;
            }
        }
        return false;
    }

    /** A client that buffers a directory without owning it only adds names, so one that is found needs no word from it. */
    private @Nullable Inode entryIn(Slot slot) throws Refusal {
        subtree.requireOnTheWay(slot);
        Inode inode = tree.at(slot.place());
        if (inode == null) {
            observer.missedNameIn(slot.directory());
        }
        return inode;
    }

    private Inode resolve(Slot slot, boolean follow) throws Refusal {
        if (slot.wantsDirectory()) {
            return enter(slot);
        }
        Inode found = occupant(slot);
        return follow && found.isSymlink() ? resolve(follow(slot, found), true) : found;
    }

    private Slot walk(Inode start, ByteString path, Descent descent) throws Refusal {
        Inode directory = start;
        int from = skipSlashes(path, 0);
        if (from == path.size()) {
            return new Slot(directory, ByteString.EMPTY, true);
        }
        while (true) {
            observer.passed(directory);
            if (!subtree.isPassage(directory)) {
                reach.caller().requireSearch(directory);
            }
            int to = from;
            while (to < path.size() && path.byteAt(to) != '/') {
                to++;
            }
            // A copy, since a name that is stored would otherwise keep its whole path in the cache.
            ByteString name = ByteString.copyFrom(path.substring(from, to).asReadOnlyByteBuffer());
            Slot slot = new Slot(directory, name, to < path.size());
            from = skipSlashes(path, to);
            if (from == path.size()) {
                return slot;
            }
            directory = descent.enter(slot);
        }
    }

    private static int skipSlashes(ByteString path, int from) {
        int next = from;
        while (next < path.size() && path.byteAt(next) == '/') {
            next++;
        }
        return next;
    }

    private static boolean isAbsolute(ByteString path) {
        return path.byteAt(0) == '/';
    }
}
