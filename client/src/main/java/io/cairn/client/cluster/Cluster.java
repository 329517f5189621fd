package io.cairn.client.cluster;

import static io.cairn.client.cluster.Retrier.Goal.ANY_NODE;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.auth.KnownNodes;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.watch.TraceIds;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.GetStatus;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.WatchReply;
import io.cairn.protocol.wire.WatchRequest;
import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** One client's hold on a cluster: its thread, its connections and its map. It connects when it is first used. */
public final class Cluster implements AutoCloseable {
    private static final Duration MAP_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration NODE_TIMEOUT = Duration.ofSeconds(4);
    /** The shard ends a silent session by itself, so closing need not wait for a cluster that is down. */
    private static final int GOODBYE_SECONDS = 3;

    private final ClientLoop loop = new ClientLoop();
    private final Credential credential;
    private final ShardClients shards;
    private final Dialer dialer;
    private final MapCache maps;
    private final Retrier retrier;
    private final DiskCalls calls;
    private final ObjectWriter writer;
    private final Replicas replicas;
    private final Backend backend;

    public Cluster(Credential credential, Duration timeout, boolean staleOk) {
        this(credential, timeout, staleOk, Node.getDefaultInstance());
    }

    /** For a node's own jobs, whose bytes travel on its second network if it has one. */
    public Cluster(Credential credential, Duration timeout, boolean staleOk, Node self) {
        this.credential = credential;
        dialer = new Dialer(loop.events, credential);
        maps = new MapCache(dialer, credential.nodes());
        // A write that was stamped with a very old epoch could not be retried safely.
        loop.every(Duration.ofMinutes(1), maps::refresh);
        retrier = new Retrier(loop, maps, timeout);
        calls = new DiskCalls(loop, dialer, maps, self);
        ObjectReader reader = new ObjectReader(loop, retrier, maps, calls);
        writer = new ObjectWriter(
                loop,
                retrier,
                maps,
                calls,
                new FullDisks(retrier, request -> askAnyNode(request, MetadataReply.parser()), timeout));
        replicas = new Replicas(loop, retrier, maps, calls);
        shards = new ShardClients(loop, retrier, dialer, maps, staleOk);
        backend = new ClusterBackend(loop, timeout, credential.claimed(), shards, reader, writer);
    }

    /** Returns once a node has accepted the credential. */
    public static Cluster connect(Credential credential, Duration timeout, boolean staleOk) throws IOException {
        Cluster cluster = new Cluster(credential, timeout, staleOk);
        try {
            Futures.await(cluster.find());
        } catch (IOException e) {
            cluster.close();
            throw e;
        }
        return cluster;
    }

    /** Notes the nodes now, and off the client's thread whenever the map changes. */
    public void keep(KnownNodes known) {
        known.note(loop.submit(() -> {
                    maps.onChange(() -> {
                        ClusterMap map = maps.current();
                        Futures.background(CompletableFuture.runAsync(() -> known.note(map)));
                    });
                    return CompletableFuture.completedFuture(maps.current());
                })
                .join());
    }

    public Credential credential() {
        return credential;
    }

    public EventLoop loop() {
        return loop.events;
    }

    public Backend backend() {
        return backend;
    }

    /** All the metadata shards as one. */
    public Router metadata() {
        return backend.router();
    }

    public ShardClient shard(int id) {
        return shards.get(id);
    }

    /** The ids of the metadata shards, in order, from a map that is fetched now. */
    public CompletableFuture<List<Integer>> shardIds() {
        return fetchMap()
                .thenApply(map -> map.shards().keySet().stream().sorted().toList());
    }

    public ObjectWriter writer() {
        return writer;
    }

    public Replicas replicas() {
        return replicas;
    }

    /**
     * Tries once to read a range of as many shards as one of them can be computed from, and gives them by position. The
     * receiver releases them. Fails with {@code ENOENT} if too few exist, and with {@code EIO} if too few are sound,
     * or {@code BAD_CHECKSUM} if those that did not answer could make up for that.
     */
    public CompletableFuture<SortedMap<Integer, ByteBuf>> gather(ObjectId shard, int offset, int length) {
        return loop.submit(() -> ShardGathering.run(maps, calls, shard, offset, length));
    }

    /** The map as it is known without waiting. It asks for a newer one, which a later call gives. */
    public CompletableFuture<ClusterMap> knownMap() {
        return loop.submit(() -> {
            maps.refresh();
            return CompletableFuture.completedFuture(maps.current());
        });
    }

    /** The whole map, as some node has it now. */
    public CompletableFuture<ClusterMap> fetchMap() {
        return loop.submit(() -> retrier.run(ANY_NODE, attempt -> maps.fetchWhole(attempt.atMost(MAP_TIMEOUT))));
    }

    public CompletableFuture<ClusterStatus> status() {
        return status(GetStatus.newBuilder());
    }

    public CompletableFuture<ClusterStatus> briefStatus() {
        return status(GetStatus.newBuilder().setBrief(true));
    }

    private CompletableFuture<ClusterStatus> status(GetStatus.Builder wanted) {
        return askAnyNode(NodeRequest.newBuilder().setGetStatus(wanted).build(), ClusterStatus.parser());
    }

    /** Asks the nodes in turn until one answers. */
    public <T> CompletableFuture<T> askAnyNode(NodeRequest request, Parser<T> answer) {
        return askAnyNode(Service.SERVICE_NODE, request, answer);
    }

    public CompletableFuture<WatchReply> watch(WatchRequest request) {
        return askAnyNode(Service.SERVICE_WATCH, request, WatchReply.parser());
    }

    public TraceIds traceIds() {
        return retrier.traceIds;
    }

    /** An address may have passed to another cluster, so one node's refusal is not the last word. */
    private CompletableFuture<Void> find() {
        CompletableFuture<Void> first = Futures.dropResult(fetchMap());
        return Futures.recover(
                first,
                ErrorCode.UNAUTHENTICATED,
                () -> loop.submit(maps::fetchFromAnySeed).thenCompose(found -> found ? Futures.done() : first));
    }

    private <T> CompletableFuture<T> askAnyNode(Service service, MessageLite request, Parser<T> answer) {
        return loop.submit(() -> retrier.run(ANY_NODE, attempt -> {
            Endpoint node = attempt.number() == 1 ? maps.answeringNode() : maps.nextNode();
            return dialer.call(
                            new Endpoint(node.host(), node.port(), service, 0),
                            request,
                            answer,
                            attempt.atMost(NODE_TIMEOUT))
                    .whenComplete((answered, thrown) -> maps.heard(node, thrown == null));
        }));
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
                        .thenCompose(drained -> shards.close()))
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
