package io.cairn.client.check;

import static io.cairn.client.cluster.Futures.await;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Router;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.FindPath;
import io.cairn.protocol.wire.InodePage;
import io.cairn.protocol.wire.Layer;
import io.cairn.protocol.wire.LayerPage;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.ScanInodes;
import io.cairn.protocol.wire.ScanLayers;
import io.cairn.protocol.wire.ScannedInode;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** What only administrators may ask about the inodes of all shards. Every call blocks. For one thread at a time. */
public final class Inodes implements ReferenceCheck.Records {
    private final Cluster cluster;
    private final List<Integer> shards;
    private final MergedScan scan;

    private Inodes(Cluster cluster, List<Integer> shards) {
        this.cluster = cluster;
        this.shards = shards;
        scan = new MergedScan(shards, new RealShards());
    }

    public static Inodes ofAllShards(Cluster cluster) throws IOException {
        return new Inodes(cluster, await(cluster.shardIds()));
    }

    /** The inodes with a name that follow a number, in order. The first page is after 0. */
    public InodePage pageAfter(long after) throws IOException {
        return scan.pageAfter(after, false);
    }

    public Cohort bornIn(int shard) throws IOException {
        return new Cohort(scan, shard);
    }

    @Override
    public void forEachInode(Consumer<ScannedInode> action) throws IOException {
        long last = 0;
        InodePage page;
        do {
            page = scan.pageAfter(last, true);
            for (ScannedInode inode : page.getInodesList()) {
                action.accept(inode);
                last = numberOf(inode);
            }
        } while (page.getMore());
    }

    @Override
    public void forEachLayer(Consumer<Layer> action) throws IOException {
        for (int shard : shards) {
            ScanLayers.Builder layers = ScanLayers.newBuilder();
            LayerPage page;
            do {
                page = await(cluster.shard(shard)
                                .decide(MetadataRequest.newBuilder().setScanLayers(layers)))
                        .getLayers();
                for (Layer layer : page.getLayersList()) {
                    action.accept(layer);
                    layers.setAfter(layer.getId());
                }
            } while (page.getMore());
        }
    }

    /** The inode as it is now. Empty if it has been deleted. */
    public Optional<ScannedInode> find(long number) throws IOException {
        return scan.find(number).filter(inode -> !MergedScan.isOrphan(inode));
    }

    public static long numberOf(ScannedInode inode) {
        return inode.getAttributes().getInode();
    }

    Router metadata() {
        return cluster.metadata();
    }

    /** Absent if the inode has been deleted, and an empty path if the root does not reach it. */
    Optional<ByteString> pathOf(long number) throws IOException {
        try {
            FindPath.Builder find = FindPath.newBuilder().setInode(number);
            return Optional.of(await(metadata().ask(MetadataRequest.newBuilder().setFindPath(find)))
                    .getPath());
        } catch (CairnException e) {
            return switch (e.code()) {
                case ESTALE -> Optional.empty();
                case EIO -> Optional.of(ByteString.EMPTY);
                default -> throw e;
            };
        }
    }

    private final class RealShards implements MergedScan.Source {
        @Override
        public CompletableFuture<InodePage> scan(int shard, ScanInodes request) {
            return cluster.shard(shard)
                    .decide(MetadataRequest.newBuilder().setScanInodes(request))
                    .thenApply(MetadataReply::getInodes);
        }

        @Override
        public boolean hasName(long inode) throws IOException {
            return pathOf(inode).isPresent();
        }
    }
}
