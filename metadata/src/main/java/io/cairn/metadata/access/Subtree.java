package io.cairn.metadata.access;

import static io.cairn.protocol.wire.ErrorCode.EACCES;

import com.google.protobuf.ByteString;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataReply;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The part of the namespace that a credential reaches, for one try at one request. The directories above it are
 * <em>passages</em>: a path may lead through them whatever their modes, but only towards the subtree.
 */
public final class Subtree {
    private static final int PASSAGE_MODE = 0111;

    private final Tree tree;
    private final Identity identity;
    private final long top;

    /** By passage, the one name that can be looked up in it. Read when it is first needed. */
    private @Nullable Map<Long, ByteString> passages;

    Subtree(Tree tree, Identity identity) {
        this.tree = tree;
        this.identity = identity;
        this.top = Audience.topOf(identity);
    }

    public boolean isEverything() {
        return top == Defaults.ROOT_INODE;
    }

    boolean isTop(Inode inode) {
        return inode.number() == top;
    }

    /** Whether a directory is in it, or was when it was deleted. */
    public boolean contains(long directory) throws Refusal {
        if (isEverything()) {
            return true;
        }
        long current = directory;
        while (current > 0 && current != top) {
            current = tree.referenced(current).home();
        }
        return current == top;
    }

    public boolean isPassage(Inode inode) throws Refusal {
        return !isEverything() && inode.isDirectory() && passages().containsKey(inode.number());
    }

    /** For an inode that a walk has come to. */
    public Inode requireInside(Inode inode) throws Refusal {
        if (isPassage(inode)) {
            throw outside();
        }
        return inode;
    }

    /** For a name that a walk is about to look up. */
    public void requireOnTheWay(Slot slot) throws Refusal {
        if (isPassage(slot.directory())
                && !slot.name().equals(passages().get(slot.directory().number()))) {
            throw outside();
        }
    }

    /** All that a passage shows of itself. */
    public static MetadataReply.Builder describe(Inode passage) {
        return MetadataReply.newBuilder()
                .setAttributes(Attributes.newBuilder()
                        .setInode(passage.number())
                        .setType(Attributes.Type.DIRECTORY)
                        .setMode(PASSAGE_MODE)
                        .setLinks(1));
    }

    public Refusal outside() {
        return Refusal.of(EACCES, "this credential reaches only " + Refusal.quote(identity.getSubtree()));
    }

    private Map<Long, ByteString> passages() throws Refusal {
        if (passages == null) {
            Inode current = tree.find(top);
            if (current == null || current.isGone()) {
                throw Refusal.of(
                        EACCES,
                        "this credential reaches only " + Refusal.quote(identity.getSubtree())
                                + ", which has been deleted. Ask an administrator to restore it, or for a new credential");
            }
            Map<Long, ByteString> found = new HashMap<>();
            for (; current.number() != Defaults.ROOT_INODE; current = tree.parentOf(current)) {
                found.put(current.place().directory(), current.place().name());
            }
            passages = found;
        }
        return passages;
    }
}
