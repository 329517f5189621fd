package io.cairn.node.job;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.Limits;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.FreeSpace;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.User;
import java.util.List;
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
        // Naming a file chooses whose trash goes first, which is speaking for another user.
        MetadataRequest.Builder forwarded = MetadataRequest.newBuilder()
                .setOnBehalfOf(User.newBuilder().setUid(caller.getUid()))
                .setFreeSpace(Audience.TRUSTED.includes(caller) ? request : FreeSpace.getDefaultInstance());
        // If no disk is full, space has come since, or the reports are a moment behind. Both call for another try.
        MetadataReply tryAgain = MetadataReply.newBuilder().setFreeing(true).build();
        return cluster.get()
                .status()
                .thenCompose(status -> believes(caller, status)
                        ? askEveryShard(forwarded)
                        : CompletableFuture.completedFuture(tryAgain));
    }

    /** The first that is freeing space gives the answer, so a shard without a leader holds up no other. */
    static CompletableFuture<MetadataReply> anyFreeing(List<CompletableFuture<MetadataReply>> answers) {
        CompletableFuture<MetadataReply> result = new CompletableFuture<>();
        Futures.when(
                Futures.all(answers.stream()
                        .map(answer -> answer.thenAccept(reply -> {
                            if (reply.getFreeing()) {
                                result.complete(reply);
                            }
                        }))
                        .toList()),
                _ -> result.complete(MetadataReply.getDefaultInstance()),
                result::completeExceptionally);
        return result;
    }

    /** Only the manager hears from every disk. */
    static boolean believes(Identity caller, ClusterStatus status) {
        return (status.getManager().isEmpty() && Audience.ADMINISTRATORS.includes(caller))
                || status.getNodesList().stream()
                        .flatMap(node -> node.getDisksList().stream())
                        .anyMatch(disk -> disk.getUp() && disk.getFreeBytes() < FULL_BELOW_BYTES);
    }

    private CompletableFuture<MetadataReply> askEveryShard(MetadataRequest.Builder request) {
        Cluster client = cluster.get();
        return client.shardIds()
                .thenCompose(shards -> anyFreeing(shards.stream()
                        .map(shard -> client.shard(shard).decide(request.clone()))
                        .toList()));
    }
}
