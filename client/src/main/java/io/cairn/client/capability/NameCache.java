package io.cairn.client.capability;

import com.google.protobuf.ByteString;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.NameChange;
import io.cairn.protocol.wire.Page;
import org.jspecify.annotations.Nullable;

/** The names in the directories on which a client has CACHE. Past its limit it forgets them all. */
final class NameCache {
    private static final int MAX_NAMES = 1 << 17;

    private final Interests interests;
    /** Names added since the last count, and those that it found. */
    private int estimate;

    NameCache(Interests interests) {
        this.interests = interests;
    }

    void learn(Tenancy from, MetadataRequest.Builder request, MetadataReply reply) {
        applyOwnChanges(from, reply);
        if (request.hasLookup()) {
            Names names = namesAsOf(from, reply.getDirectory());
            if (names != null) {
                put(names, request.getLookup().getName(), reply.getAttributes().getInode());
            }
        } else if (request.hasList()) {
            Names names = namesAsOf(from, reply.getDirectory());
            if (names != null) {
                Page page = reply.getPage();
                page.getEntriesList()
                        .forEach(entry -> put(
                                names, entry.getName(), entry.getAttributes().getInode()));
                names.complete |= request.getList().getAfter().isEmpty() && !page.getMore();
            }
        } else if (request.hasMakeDirectory() && !request.getMakeDirectory().getParents()) {
            Names names = namesAsOf(from, reply.getAttributes());
            if (names != null) {
                names.complete = true;
            }
        }
        if (estimate > 2 * MAX_NAMES) {
            enforceLimit();
        }
    }

    private void applyOwnChanges(Tenancy from, MetadataReply reply) {
        for (NameChange change : reply.getNamesList()) {
            Names names = namesOf(from, interests.find(change.getDirectory()));
            if (names != null) {
                put(names, change.getName(), change.getInode());
            }
        }
        for (Attributes changed : reply.getChangedList()) {
            HeldInode directory = interests.find(changed.getInode());
            if (directory != null && directory.knowsNewerThan(changed)) {
                directory.names = null;
            }
        }
    }

    private @Nullable Names namesAsOf(Tenancy from, Attributes directory) {
        HeldInode held = interests.find(directory.getInode());
        return held == null || held.knowsNewerThan(directory) ? null : namesOf(from, held);
    }

    /** Only a directory's own shard keeps its names right. Any other has them recalled before it changes them. */
    private static @Nullable Names namesOf(Tenancy from, @Nullable HeldInode directory) {
        if (directory == null || !directory.isAt(from) || !directory.has(Interest.INTEREST_CACHE)) {
            return null;
        }
        if (directory.names == null) {
            directory.names = new Names();
        }
        return directory.names;
    }

    private void put(Names names, ByteString name, long inode) {
        names.put(name, inode);
        estimate++;
    }

    private void enforceLimit() {
        estimate = interests.all().stream()
                .mapToInt(held -> held.names == null ? 0 : held.names.size())
                .sum();
        if (estimate > MAX_NAMES) {
            interests.all().forEach(held -> held.names = null);
            estimate = 0;
        }
    }
}
