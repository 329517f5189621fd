package io.cairn.node.job;

import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.Limits;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.FreeSpace;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.User;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Has the trash purged for a client that was refused space. That costs others their trash, so its word is not enough. */
public final class Relief {
    /** A disk with more than this has room for any write. */
    private static final long FULL_BELOW_BYTES = 4L * Limits.TRANSFER_BYTES;

    private final Supplier<Cluster> cluster;

    public Relief(Supplier<Cluster> cluster) {
        this.cluster = cluster;
    }

    public CompletableFuture<MetadataReply> ask(Identity caller, FreeSpace request) {
        MetadataRequest.Builder forwarded = MetadataRequest.newBuilder()
                .setOnBehalfOf(User.newBuilder().setUid(caller.getUid()))
                .setFreeSpace(request);
        // If no disk is full, space has come since, or the reports are a moment behind. Both call for another try.
        MetadataReply tryAgain = MetadataReply.newBuilder().setFreeing(true).build();
        return cluster.get()
                .status()
                .thenCompose(status -> mayHaveFullDisk(status)
                        ? cluster.get().metadata().ask(forwarded)
                        : CompletableFuture.completedFuture(tryAgain));
    }

    /** Only the manager hears from every disk. */
    private static boolean mayHaveFullDisk(ClusterStatus status) {
        return status.getManager().isEmpty()
                || status.getNodesList().stream()
                        .flatMap(node -> node.getDisksList().stream())
                        .anyMatch(disk -> disk.getUp() && disk.getFreeBytes() < FULL_BELOW_BYTES);
    }
}
