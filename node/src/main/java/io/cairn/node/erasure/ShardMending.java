package io.cairn.node.erasure;

import static io.cairn.client.cluster.Futures.await;
import static io.cairn.protocol.layout.Checksums.BLOCK_SIZE;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Replicas;
import io.cairn.client.file.ContentObjects;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.WriteObject;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.BitSet;

/** Replaces the damaged blocks of a shard with decoded ones. */
final class ShardMending {
    private static final int BLOCKS_AT_ONCE = 256;

    private ShardMending() {}

    /** Blocks, and gives how many blocks it has mended. It fails if any are left. */
    static int mend(Cluster cluster, Decoder decoder, ObjectId shard) throws IOException {
        int mended = 0;
        CairnException failure = null;
        for (Replicas.Copy copy :
                await(cluster.replicas().survey(shard, Integer.MAX_VALUE)).copies()) {
            BitSet damaged = copy.damaged();
            for (int first = damaged.nextSetBit(0); first >= 0; first = damaged.nextSetBit(first)) {
                int blocks = Math.min(BLOCKS_AT_ONCE, damaged.nextClearBit(first) - first);
                try {
                    ByteBuf sound = await(decoder.decode(shard, first * BLOCK_SIZE, blocks * BLOCK_SIZE));
                    // If the shard has been lost or purged meanwhile, a write into its middle would make up zeros
                    // before it.
                    WriteObject.Builder write = WriteObject.newBuilder()
                            .setOffset(first * BLOCK_SIZE)
                            .setIfLength(copy.length());
                    await(ContentObjects.write(cluster.backend(), shard, write, sound));
                    mended += blocks;
                } catch (CairnException e) {
                    if (!Decoder.isDamage(e)) {
                        throw e;
                    }
                    failure = e;
                }
                first += blocks;
            }
        }
        await(cluster.replicas().survey(shard, Integer.MAX_VALUE)); // So the disk learns that the damage has gone.
        if (failure != null) {
            throw failure;
        }
        return mended;
    }
}
