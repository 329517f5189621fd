package io.cairn.client.check;

import static io.cairn.client.cluster.Futures.await;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.ShardClient;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.FindPath;
import io.cairn.protocol.wire.InodePage;
import io.cairn.protocol.wire.Layer;
import io.cairn.protocol.wire.LayerPage;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.ScanInodes;
import io.cairn.protocol.wire.ScanLayers;
import io.cairn.protocol.wire.ScannedInode;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;

/** What only administrators may ask a shard about its inodes. Every call blocks. */
public record Inodes(ShardClient shard) implements ReferenceCheck.Records {
    /** The inodes that follow a number, in order. The first page is after 0. */
    public InodePage pageAfter(long after) throws IOException {
        return scan(ScanInodes.newBuilder().setAfter(after));
    }

    @Override
    public void forEachInode(Consumer<ScannedInode> action) throws IOException {
        ScanInodes.Builder scan = ScanInodes.newBuilder().setWithOrphans(true);
        InodePage page;
        do {
            page = scan(scan);
            for (ScannedInode inode : page.getInodesList()) {
                action.accept(inode);
                scan.setAfter(numberOf(inode));
            }
        } while (page.getMore());
    }

    @Override
    public void forEachLayer(Consumer<Layer> action) throws IOException {
        ScanLayers.Builder scan = ScanLayers.newBuilder();
        LayerPage page;
        do {
            page = await(shard.ask(MetadataRequest.newBuilder().setScanLayers(scan)))
                    .getLayers();
            for (Layer layer : page.getLayersList()) {
                action.accept(layer);
                scan.setAfter(layer.getId());
            }
        } while (page.getMore());
    }

    /** The inode as it is now. Empty if it has been deleted. */
    public Optional<ScannedInode> find(long number) throws IOException {
        return scan(ScanInodes.newBuilder().setAfter(number - 1).setLimit(1)).getInodesList().stream()
                .filter(inode -> numberOf(inode) == number)
                .findAny();
    }

    public static long numberOf(ScannedInode inode) {
        return inode.getAttributes().getInode();
    }

    /** Absent if the inode has been deleted, and an empty path if the root does not reach it. */
    Optional<ByteString> pathOf(long number) throws IOException {
        try {
            FindPath.Builder find = FindPath.newBuilder().setInode(number);
            return Optional.of(await(shard.ask(MetadataRequest.newBuilder().setFindPath(find)))
                    .getPath());
        } catch (CairnException e) {
            return switch (e.code()) {
                case ESTALE -> Optional.empty();
                case EIO -> Optional.of(ByteString.EMPTY);
                default -> throw e;
            };
        }
    }

    private InodePage scan(ScanInodes.Builder scan) throws IOException {
        return await(shard.ask(MetadataRequest.newBuilder().setScanInodes(scan)))
                .getInodes();
    }
}
