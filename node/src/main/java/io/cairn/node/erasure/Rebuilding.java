package io.cairn.node.erasure;

import static io.cairn.client.cluster.Futures.await;

import io.cairn.client.cluster.Chains;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Replicas;
import io.cairn.node.fill.Fill;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.WriteObject;
import io.cairn.storage.StorageRole;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Gives a group that has started again its shards back. It goes by what a whole position on this node has, so it needs
 * no metadata: an object is swapped into a file only once all its shards are complete. Every call blocks.
 */
final class Rebuilding {
    private static final System.Logger LOG = System.getLogger(Rebuilding.class.getName());
    private static final int PAGE = 256;
    private static final int PIECE_BYTES = 1 << 20;
    private static final int LISTING_SECONDS = 30;

    private final Cluster cluster;
    private final StorageRole storage;
    private final Decoder decoder;

    Rebuilding(Cluster cluster, StorageRole storage, Decoder decoder) {
        this.cluster = cluster;
        this.storage = storage;
        this.decoder = decoder;
    }

    /** Returns whether it is done. If not, some objects wait for disks that are down. */
    boolean run(Group empty, Group whole) throws IOException {
        Code code = Code.of(GroupId.decode(whole.getId()).pool());
        boolean done = true;
        List<ObjectId> page = List.of();
        do {
            page = pageAfter(page, whole);
            for (ObjectId sibling : page) {
                done &= rebuild(code.shard(sibling, CodedGroup.positionOf(empty)), lengthOf(sibling));
            }
        } while (page.size() == PAGE);
        // A disk that has given its group away lists nothing of it, and would seem to be done.
        Group now = await(cluster.fetchMap()).groups().get(whole.getId());
        return done && now != null && now.getVersion() == whole.getVersion();
    }

    /** The next shards of a position on this node, or the first after an empty page. */
    List<ObjectId> pageAfter(List<ObjectId> page, Group whole) throws IOException {
        long disk = Chains.serving(whole).getFirst();
        return await(storage.list(disk, GroupId.decode(whole.getId()), page.isEmpty() ? null : page.getLast(), PAGE)
                .orTimeout(LISTING_SECONDS, TimeUnit.SECONDS));
    }

    int lengthOf(ObjectId shard) throws IOException {
        List<Replicas.Copy> copies = await(cluster.replicas().survey(shard, 0)).copies();
        if (copies.isEmpty()) {
            throw new CairnException(ErrorCode.UNAVAILABLE, "the disk that lists the objects is down");
        }
        return copies.getFirst().length();
    }

    /** An object of which too little exists is being made or purged, or else is lost, which the audit will say. */
    boolean rebuild(ObjectId shard, int length) throws IOException {
        if (length == 0) {
            return true;
        }
        Fill fill = new Fill(cluster.backend(), shard, WriteObject.getDefaultInstance());
        await(fill.finish(0));
        for (int offset = fill.length(); offset < length; offset += PIECE_BYTES) {
            ByteBuf piece;
            try {
                piece = await(decoder.decode(shard, offset, Math.min(PIECE_BYTES, length - offset)));
            } catch (CairnException e) {
                LOG.log(
                        Decoder.isDamage(e) ? Level.ERROR : Level.DEBUG,
                        () -> "Cannot rebuild shard " + shard + ": " + e.getMessage());
                return e.code() == ErrorCode.ENOENT || e.code() == ErrorCode.EIO;
            }
            await(fill.put(offset, piece));
        }
        await(fill.finish(length));
        return true;
    }
}
