package io.cairn.client.route;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.NameHash;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Entry;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.Referral;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Where inodes and paths were last seen. Only what differs from the first guess is kept, which is the birth shard of a
 * path's first inode, so with one shard there is nothing here.
 */
public final class Hints {
    static final int MAX_INODES = 1 << 17;
    static final int MAX_PATHS = 1 << 13;

    /** @param slices of a split directory, and else empty */
    private record Place(int shard, List<Integer> slices) {
        int shardOf(ByteString name) {
            return slices.isEmpty() || name.isEmpty() ? shard : slices.get(NameHash.sliceOf(name));
        }
    }

    private record Prefix(long start, ByteString path) {}

    private final Map<Long, Place> inodes = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<Prefix, Place> paths = new LinkedHashMap<>(16, 0.75f, true);

    public int shardOf(long inode) {
        Place place = inodes.isEmpty() ? null : inodes.get(inode);
        return place == null ? Births.shardOf(inode) : place.shard();
    }

    /** Goes by the longest part of the path that is known. */
    public int shardOf(Target target) {
        if (!paths.isEmpty()) {
            for (int end = lastEnd(target); end > 0; end = target.parentOf(end)) {
                Place place = paths.get(prefix(target, end));
                if (place != null) {
                    return place.shardOf(target.nameAfter(end));
                }
            }
        }
        Place place = inodes.isEmpty() ? null : inodes.get(target.start());
        return place == null ? Births.shardOf(target.start()) : place.shardOf(target.nameAfter(0));
    }

    /** Notes where a shard says that a request belongs, and forgets the longer prefixes that may have misled it. */
    public void referred(Target target, Referral referral) {
        long named = Integer.toUnsignedLong(referral.getPathBytes());
        int known = target.trimmed((int) Math.min(named, target.path().size()));
        if (referral.getInode() != 0 || !referral.getBinding()) {
            for (int end = lastEnd(target); end > known; end = target.parentOf(end)) {
                paths.remove(prefix(target, end));
            }
        }
        if (referral.getInode() == 0) {
            return;
        }
        Place place = placeIn(referral, target.nameAfter(known));
        note(referral.getInode(), place);
        if (known > 0) {
            // A copy, so that the whole path is not kept with it.
            ByteString path =
                    ByteString.copyFrom(target.path().substring(0, known).toByteArray());
            put(paths, new Prefix(target.start(), path), place, MAX_PATHS);
        }
    }

    /** Notes where the inodes of a reply live: of a listing, the files only if they will be asked about by number. */
    public void answered(int shard, MetadataReply reply, boolean withFiles) {
        seen(shard, reply.getAttributes());
        for (Entry entry : reply.getPage().getEntriesList()) {
            if (withFiles || entry.getAttributes().getType() == Attributes.Type.DIRECTORY) {
                seen(shard, entry.getAttributes());
            }
        }
    }

    private void seen(int answering, Attributes attributes) {
        long inode = attributes.getInode();
        int shard = attributes.getShard() == 0 ? answering : attributes.getShard();
        if (inode != 0 && shard != shardOf(inode)) {
            note(inode, new Place(shard, List.of()));
        }
    }

    /** A referral for a name in a split directory names that name's shard, so the directory's own stays a guess. */
    private Place placeIn(Referral referral, ByteString nextName) {
        if (referral.getSlicesCount() != NameHash.SLICES) {
            return new Place(referral.getShard(), List.of());
        }
        int own = nextName.isEmpty() ? referral.getShard() : shardOf(referral.getInode());
        return new Place(own, List.copyOf(referral.getSlicesList()));
    }

    private void note(long inode, Place place) {
        if (place.slices().isEmpty() && place.shard() == Births.shardOf(inode)) {
            inodes.remove(inode);
        } else {
            put(inodes, inode, place, MAX_INODES);
        }
    }

    private static int lastEnd(Target target) {
        int end = target.trimmed(target.path().size());
        return target.isName() ? target.parentOf(end) : end;
    }

    private static Prefix prefix(Target target, int end) {
        return new Prefix(target.start(), target.path().substring(0, end));
    }

    private static <K> void put(Map<K, Place> hints, K key, Place place, int limit) {
        hints.put(key, place);
        if (hints.size() > limit) {
            hints.remove(hints.keySet().iterator().next());
        }
    }
}
