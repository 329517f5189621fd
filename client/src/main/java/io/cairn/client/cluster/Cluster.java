package io.cairn.client.cluster;

import com.google.protobuf.Parser;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.GetStatus;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.NodeRequest;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** One client's hold on a cluster: its thread, its connections and its map. It connects when it is first used. */
public final class Cluster implements AutoCloseable {
    private static final Retrier.Goal ANY_NODE = new Retrier.Goal("any node of the cluster", false);
    private static final Duration MAP_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration NODE_TIMEOUT = Duration.ofSeconds(4);
    /** The shard ends a silent session by itself, so closing need not wait for a cluster that is down. */
    private static final int GOODBYE_SECONDS = 3;

    private final ClientLoop loop = new ClientLoop();
    private final Map<Integer, ShardClient> shards = new ConcurrentHashMap<>();
    private final boolean staleOk;
    private final Dialer dialer;
    private final MapCache maps;
    private final Retrier retrier;
    private final ObjectWriter writer;
    private final Replicas replicas;
    private final Backend backend;

    public Cluster(Credential credential, Duration timeout, boolean staleOk) {
        this.staleOk = staleOk;
        dialer = new Dialer(loop.events, credential);
        maps = new MapCache(dialer, credential.nodes());
        // A write that was stamped with a very old epoch could not be retried safely.
        loop.every(Duration.ofMinutes(1), maps::refresh);
        retrier = new Retrier(loop, maps, timeout);
        DiskCalls calls = new DiskCalls(loop, dialer, maps);
        ObjectReader reader = new ObjectReader(loop, retrier, maps, calls);
        writer = new ObjectWriter(
                loop,
                retrier,
                maps,
                calls,
                new FullDisks(retrier, request -> askAnyNode(request, MetadataReply.parser()), timeout));
        replicas = new Replicas(loop, retrier, maps, calls);
        backend = new ClusterBackend(loop, timeout, credential.isAdministrator(), metadata(), reader, writer);
    }

    /** Returns once a node has accepted the credential. */
    public static Cluster connect(Credential credential, Duration timeout, boolean staleOk) throws IOException {
        Cluster cluster = new Cluster(credential, timeout, staleOk);
        try {
            Futures.await(cluster.fetchMap());
        } catch (IOException e) {
            cluster.close();
            throw e;
        }
        return cluster;
    }

    public EventLoop loop() {
        return loop.events;
    }

    public Backend backend() {
        return backend;
    }

    /** The shard that has the root directory. */
    public ShardClient metadata() {
        return shard(Defaults.ROOT_SHARD);
    }

    public ShardClient shard(int id) {
        return shards.computeIfAbsent(
                id, shard -> new ShardClient(shard, loop, retrier, new ShardRouter(shard, dialer, maps), staleOk));
    }

    public ObjectWriter writer() {
        return writer;
    }

    public Replicas replicas() {
        return replicas;
    }

    /** The whole map, as some node has it now. */
    public CompletableFuture<ClusterMap> fetchMap() {
        return loop.submit(() -> retrier.run(ANY_NODE, attempt -> maps.fetchWhole(attempt.atMost(MAP_TIMEOUT))));
    }

    public CompletableFuture<ClusterStatus> status() {
        NodeRequest request = NodeRequest.newBuilder()
                .setGetStatus(GetStatus.getDefaultInstance())
                .build();
        return askAnyNode(request, ClusterStatus.parser());
    }

    /** Asks the nodes in turn until one answers. */
    public <T> CompletableFuture<T> askAnyNode(NodeRequest request, Parser<T> answer) {
        return loop.submit(() -> retrier.run(
                ANY_NODE, attempt -> dialer.call(maps.nextNode(), request, answer, attempt.atMost(NODE_TIMEOUT))));
    }

    /** Fails the calls in flight, and stops the thread. */
    @Override
    public void close() {
        closeAfter(Futures::done);
    }

    /** Closes once some last work has ended, or has had its moment. */
    public void closeAfter(Supplier<CompletableFuture<?>> lastWork) {
        // Writes that arrived after the purge of their content would be left for the slow sweep.
        loop.submit(() -> Futures.ended(lastWork.get())
                        .thenCompose(ended -> writer.drained())
                        .thenCompose(drained -> Futures.all(
                                shards.values().stream().map(ShardClient::close).toList())))
                .orTimeout(GOODBYE_SECONDS, TimeUnit.SECONDS)
                .handle((ended, thrown) -> true)
                .thenCompose(ended -> loop.submit(() -> {
                    retrier.close();
                    dialer.close();
                    return Futures.done();
                }))
                .handle((closed, thrown) -> true)
                .join();
        EventLoops.stop(loop.events);
    }
}
