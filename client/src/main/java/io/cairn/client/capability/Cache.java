package io.cairn.client.capability;

import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.Lock;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;

/** Keeps the held inodes and their names right, from the replies to a client's own requests. */
final class Cache {
    final Interests interests;
    private final NameCache names;

    Cache(LongFunction<CompletableFuture<?>> emptyCachesAbove) {
        interests = new Interests(emptyCachesAbove);
        names = new NameCache(interests);
    }

    void learn(Tenancy from, MetadataRequest.Builder request, MetadataReply reply, boolean mayCache) {
        if (reply.getReplayed()) {
            drop(from);
        }
        followSubject(from, request, reply);
        interests.accept(from, reply.getGrants(), mayCache);
        names.learn(from, request, reply);
        reply.getChangedList().forEach(changed -> learnChange(from, changed));
        // Of another shard's directory, a reply may have only the shape.
        if (reply.getDirectory().getVersion() != 0 && reply.getDirectory().getShard() == 0) {
            learn(reply.getDirectory());
        }
        HeldInode subject = interests.find(reply.getAttributes().getInode());
        if (subject != null) {
            subject.learn(reply);
            if (!isOpening(request)) {
                dropIfDeleted(subject, reply.getAttributes());
            }
        }
        reply.getPage().getEntriesList().forEach(entry -> learn(entry.getAttributes()));
        interests.evict();
    }

    /** For when this client has changed something at a shard, and does not know what. */
    void drop(Tenancy at) {
        interests.at(at).forEach(interests::distrust);
    }

    /** An inode cannot leave the shard where it is claimed, locked or open, so such a reply shows its home. */
    private void followSubject(Tenancy from, MetadataRequest.Builder request, MetadataReply reply) {
        boolean locked = request.getSetLock().getLock().getMode() != Lock.Mode.UNLOCKED;
        HeldInode held = interests.find(
                locked ? request.getSetLock().getInode() : reply.getAttributes().getInode());
        if (held == null || held.isAt(from)) {
            return;
        }
        if (locked
                || reply.getClaim() != Claim.CLAIM_NONE
                || (request.hasCreateFile() && reply.hasGrants() && Interests.mayFollow(held, from))) {
            interests.move(held, from);
        }
    }

    /** Another shard's inode was changed with a recall, and what has been cached since is not this reply's to update. */
    private void learnChange(Tenancy from, Attributes changed) {
        HeldInode held = interests.find(changed.getInode());
        if (held != null && held.isAt(from)) {
            learn(changed);
        }
    }

    private void learn(Attributes attributes) {
        HeldInode held = interests.find(attributes.getInode());
        if (held != null) {
            held.learn(attributes, null);
            dropIfDeleted(held, attributes);
        }
    }

    /** Its file is pinned next, and needs the interest until it is closed, even if it has lost its last name. */
    private static boolean isOpening(MetadataRequest.Builder request) {
        return request.getOpen().getRead() || request.getOpen().getWrite();
    }

    private void dropIfDeleted(HeldInode held, Attributes news) {
        if (news.getLinks() == 0 && held.pin == null) {
            interests.lower(held, Interest.INTEREST_NONE, false);
        }
    }
}
