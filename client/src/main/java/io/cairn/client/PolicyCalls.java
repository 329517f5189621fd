package io.cairn.client;

import com.google.protobuf.Parser;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.GetPolicy;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.ProvidePool;
import io.cairn.protocol.wire.ProvideShard;
import io.cairn.protocol.wire.Shard;
import io.cairn.protocol.wire.Stat;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Reads and sets policies, and watches existing files follow them. */
final class PolicyCalls {
    private static final Duration POLL_PERIOD = Duration.ofMillis(150);

    private final Cluster cluster;

    PolicyCalls(Cluster cluster) {
        this.cluster = cluster;
    }

    DirectoryPolicy get(CairnPath path) throws IOException {
        MetadataRequest.Builder request =
                MetadataRequest.newBuilder().setGetPolicy(GetPolicy.newBuilder().setLocation(path.location()));
        return new DirectoryPolicy(new Action("access", path)
                .await(cluster.metadata().ask(request))
                .getPolicy());
    }

    DirectoryPolicy set(CairnPath directory, DirectoryPolicy policy) throws IOException {
        Action action = new Action("set the policy of", directory);
        if (policy.replicas().isPresent()) {
            ProvidePool.Builder pool =
                    ProvidePool.newBuilder().setReplicas(policy.replicas().getAsInt());
            action.await(provide(directory, NodeRequest.newBuilder().setProvidePool(pool), Pool.parser()));
        }
        if (policy.erasure().isPresent()) {
            ProvidePool.Builder pool = ProvidePool.newBuilder()
                    .setErasure(policy.toRequest().getPolicy().getErasure());
            action.await(provide(directory, NodeRequest.newBuilder().setProvidePool(pool), Pool.parser()));
        }
        if (policy.pin().isPresent()) {
            ProvideShard.Builder shard =
                    ProvideShard.newBuilder().setId(policy.pin().getAsInt());
            action.await(provide(directory, NodeRequest.newBuilder().setProvideShard(shard), Shard.parser()));
        }
        MetadataRequest.Builder request =
                MetadataRequest.newBuilder().setSetPolicy(policy.toRequest().setLocation(directory.location()));
        return new DirectoryPolicy(
                action.await(cluster.metadata().change(request)).getPolicy());
    }

    RelayoutProgress progress(CairnPath path) throws IOException {
        MetadataRequest.Builder request = MetadataRequest.newBuilder().setGetRelayout(path.location());
        return RelayoutProgress.of(new Action("access", path)
                .await(cluster.metadata().ask(request))
                .getRelayout());
    }

    RelayoutProgress await(CairnPath path, Consumer<RelayoutProgress> watcher) throws IOException {
        hurry(path);
        RelayoutProgress progress = progress(path);
        while (progress.isRunning()) {
            watcher.accept(progress);
            try {
                Thread.sleep(POLL_PERIOD.toMillis());
            } catch (InterruptedException e) {
                throw Futures.interrupted();
            }
            progress = progress(path);
        }
        return progress;
    }

    /** Anybody may wait, but only the owner's waiting has files coded early. */
    private void hurry(CairnPath path) throws IOException {
        try {
            new Action("access", path)
                    .await(cluster.metadata().ask(MetadataRequest.newBuilder().setHurryRelayout(path.location())));
        } catch (CairnException e) {
            if (e.code() != ErrorCode.EPERM) {
                throw e;
            }
        }
    }

    /** A pool or a shard is there for good, so a mistyped path makes none. */
    private CompletableFuture<?> provide(CairnPath directory, NodeRequest.Builder request, Parser<?> answer) {
        Stat.Builder stat = Stat.newBuilder().setLocation(directory.location()).setFollow(true);
        return cluster.metadata()
                .ask(MetadataRequest.newBuilder().setStat(stat))
                .thenCompose(found -> found.getAttributes().getType() == Attributes.Type.DIRECTORY
                        ? Futures.dropResult(cluster.askAnyNode(request.build(), answer))
                        : Futures.done());
    }
}
