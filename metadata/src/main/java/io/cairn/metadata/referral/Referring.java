package io.cairn.metadata.referral;

import static io.cairn.protocol.wire.ErrorCode.ENOENT;

import com.google.protobuf.ByteString;
import io.cairn.metadata.access.PathWalk;
import io.cairn.metadata.access.Slot;
import io.cairn.metadata.access.Subtree;
import io.cairn.metadata.capability.Observer;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.route.Route;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Referral;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a request that needs another shard's rows should go there. It walks the whole path over copies, so
 * a client gets there in one hop, whatever it believed.
 */
public final class Referring {
    private final SpanningTransaction span;
    private final MetadataRequest request;
    private final Route route;
    private final PathWalk paths;
    private final Subtree subtree;

    /** The directory in which each component of the path is looked up. */
    private final List<Slot> trail = new ArrayList<>();

    public Referring(Scope scope, MetadataRequest request, Route route) {
        this.span = scope.span();
        this.request = request;
        this.route = route;
        this.subtree = scope.reach().subtree();
        this.paths = new PathWalk(scope.tree(), scope.reach(), Observer.NONE);
    }

    /** Reserved content is its session's, which only the shard that handed it out knows. */
    public static void requireContentHere(SpanningTransaction span, MetadataRequest request) throws Refusal {
        if (request.getCreateFile().hasContent()) {
            int shard = Births.shardOf(request.getCreateFile().getContent().getId());
            if (shard != span.shard() && shard <= span.shardCount()) {
                throw span.elsewhere(shard);
            }
        }
    }

    /** Refuses with a referral, or gives one that it was told not to make, or null. */
    public @Nullable Referral check() throws Refusal {
        if (route.kind() == Route.Kind.ANYWHERE) {
            return null;
        }
        if (route.location().getPath().isEmpty()) {
            int shard = route.kind() == Route.Kind.NAME
                    ? 0
                    : span.leadTo(route.location().getBase());
            if (shard != 0 && shard != span.shard()) {
                throw span.elsewhere(shard);
            }
            return null;
        }
        Slot slot = walk();
        EntryRecord own = slot == null || !slot.isName()
                ? null
                : span.local().get(Tables.ENTRIES, slot.place().key());
        boolean hasInode = own != null && own.hasAttributes() && route.kind() != Route.Kind.NAME;
        Referral soft = slot == null || !slot.isName() || hasInode ? null : toOwnerOf(slot);
        boolean stays = request.getDecideHere() || request.getCreateFile().hasContent();
        if (soft != null && !stays) {
            throw Refusal.elsewhere(soft);
        }
        if (slot != null && route.kind() == Route.Kind.INODE) {
            if (!stays && own != null && own.hasStub() && !own.getStub().getIsDirectory()) {
                throw span.elsewhere(own.getStub().getShard());
            }
            requireInodeHere();
        }
        return soft;
    }

    /** Null if the path leads nowhere, which the operation will say in its own words. */
    private @Nullable Slot walk() {
        try {
            trail.add(paths.towards(route.location(), slot -> {
                trail.add(slot);
                return paths.enter(slot);
            }));
            if (trail.getLast().isName()) {
                subtree.requireOnTheWay(trail.getLast()); // Or a referral would tell that the name exists.
            }
            return trail.getLast();
        } catch (Refusal refusal) {
            boolean makesIt = request.getMakeDirectory().getParents() && refusal.code() == ENOENT && !trail.isEmpty();
            return makesIt ? trail.getLast() : null;
        }
    }

    private @Nullable Referral toOwnerOf(Slot slot) {
        int shard = span.shardOfName(slot.place());
        if (shard == span.shard()) {
            return null;
        }
        int top = trail.size() - 1;
        while (top > 0
                && !trail.get(top).directory().stored().hasPartition()
                && trail.get(top - 1).isName()
                && span.shardOfName(trail.get(top - 1).place()) == shard) {
            top--;
        }
        Referral.Builder referral = Referral.newBuilder().setShard(shard);
        boolean isBase = trail.get(top).directory().number() == route.location().getBase();
        return (top == 0 && !isBase ? referral : teach(referral, trail.get(top).directory(), endOf(top))).build();
    }

    private void requireInodeHere() throws Refusal {
        Inode inode;
        try {
            inode = paths.find(route.location(), route.follow());
        } catch (Refusal _) {
            return;
        }
        if (!span.isHere(inode)) {
            Referral.Builder referral = Referral.newBuilder()
                    .setShard(span.shownFrom(inode.number()))
                    .setBinding(true);
            throw Refusal.elsewhere(
                    (inode.isDirectory() ? teach(referral, inode, endOf(trail.size())) : referral).build());
        }
    }

    private static Referral.Builder teach(Referral.Builder referral, Inode directory, int pathBytes) {
        return referral.setInode(directory.number())
                .setPathBytes(pathBytes)
                .addAllSlices(directory.stored().getPartition().getSlicesList());
    }

    /** Where so many components of the path end. */
    private int endOf(int components) {
        ByteString path = route.location().getPath();
        int end = 0;
        for (Slot slot : trail.subList(0, components)) {
            while (end < path.size() && path.byteAt(end) == '/' && !slot.name().isEmpty()) {
                end++;
            }
            end += slot.name().size();
        }
        return end;
    }
}
