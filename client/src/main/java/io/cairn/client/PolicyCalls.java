package io.cairn.client;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.GetPolicy;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.ProvidePool;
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
            action.await(providePool(directory, policy.replicas().getAsInt()));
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

    /** A pool is there for good, so a mistyped path makes none. */
    private CompletableFuture<?> providePool(CairnPath directory, int replicas) {
        Stat.Builder stat = Stat.newBuilder().setLocation(directory.location()).setFollow(true);
        NodeRequest request = NodeRequest.newBuilder()
                .setProvidePool(ProvidePool.newBuilder().setReplicas(replicas))
                .build();
        return cluster.metadata()
                .ask(MetadataRequest.newBuilder().setStat(stat))
                .thenCompose(found -> found.getAttributes().getType() == Attributes.Type.DIRECTORY
                        ? Futures.dropResult(cluster.askAnyNode(request, Pool.parser()))
                        : Futures.done());
    }
}
