package io.cairn.node.access;

import com.google.protobuf.Empty;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.auth.Secret;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.token.Tokens;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.VoidWrites;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Keeps this node's {@link Tokens} up to date, and tells every node of the snapshots that its shards take. */
public final class TokenService implements AutoCloseable {
    /** A snapshot waits no longer than this for a node that hangs. */
    private static final Duration TIMEOUT = Duration.ofMillis(400);

    private static final long RETRY_SECONDS = 1;

    private final EventLoop loop = EventLoops.start("tokens");
    private final Tokens tokens;
    private final Node self;
    private final Dialer dialer;

    /** By node, the last notice that it has acknowledged. */
    private final Map<String, Long> told = new HashMap<>();

    /** By shard. */
    private final Map<Integer, Long> lastSnapshots = new HashMap<>();

    private Map<String, Node> nodes = Map.of();
    private long notices;

    public TokenService(Secret key, Node self, Credential credential, Server server) {
        this.tokens = new Tokens(key, System::nanoTime);
        this.self = self;
        this.dialer = new Dialer(loop, credential);
        server.serve(Service.SERVICE_TOKENS, 0, loop, this::hear);
        var _ = loop.scheduleWithFixedDelay(this::retry, RETRY_SECONDS, RETRY_SECONDS, TimeUnit.SECONDS);
    }

    public Tokens tokens() {
        return tokens;
    }

    public void update(ClusterMap map) {
        Node registered = map.nodes().get(self.getName());
        tokens.advance(map.epoch(), registered != null && registered.getIncarnation() == self.getIncarnation());
        loop.execute(() -> nodes = map.nodes());
    }

    /** Completes when each node that is up has voided the older tokens of writers, or has had its moment. */
    public CompletableFuture<?> announce(long snapshot) {
        return Futures.done().thenComposeAsync(_ -> tellAll(snapshot), loop);
    }

    @Override
    public void close() {
        dialer.close();
        EventLoops.stop(loop);
    }

    private void hear(Call call) throws CairnException {
        Audience.NODES.require(call.caller());
        call.request(VoidWrites.parser()).getSnapshotsList().forEach(tokens::voidWritesBefore);
        call.reply(Empty.getDefaultInstance());
    }

    private CompletableFuture<Void> tellAll(long snapshot) {
        lastSnapshots.merge(Births.shardOf(snapshot), snapshot, Math::max);
        notices++;
        return tellUntold();
    }

    private void retry() {
        told.keySet().retainAll(nodes.keySet());
        Futures.background(tellUntold());
    }

    private CompletableFuture<Void> tellUntold() {
        return Futures.all(nodes.values().stream()
                .filter(node -> node.getUp() && told.getOrDefault(node.getName(), 0L) < notices)
                .map(this::tell)
                .toList());
    }

    private CompletableFuture<Void> tell(Node node) {
        VoidWrites notice =
                VoidWrites.newBuilder().addAllSnapshots(lastSnapshots.values()).build();
        long number = notices;
        return Futures.ended(dialer.call(Endpoint.of(node, Service.SERVICE_TOKENS, 0), notice, Empty.parser(), TIMEOUT)
                .thenRun(() -> told.merge(node.getName(), number, Math::max)));
    }
}
