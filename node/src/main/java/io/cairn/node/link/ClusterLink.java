package io.cairn.node.link;

import io.cairn.manager.map.MapFeed;
import io.cairn.manager.map.MapPolls;
import io.cairn.node.job.Relief;
import io.cairn.node.trust.Registrar;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.transport.Handler;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.CommittedEpoch;
import io.cairn.protocol.wire.GetMap;
import io.cairn.protocol.wire.ManagerRequest;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.TrustReply;
import io.cairn.protocol.wire.TrustRequest;
import io.cairn.storage.ManagerLink;
import io.netty.channel.EventLoop;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * This node's tie to the rest of the cluster, on one event loop of its own. Any thread may call it.
 *
 * <p>It is made before the roles, so that they can be given it, and told of them as they come up.
 */
public final class ClusterLink implements ManagerLink, AutoCloseable {
    private static final Duration POLL_PATIENCE = Duration.ofMillis(500);
    private static final Duration REPORT_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration TRUST_TIMEOUT = Duration.ofSeconds(3);

    private final EventLoop loop = EventLoops.start("node");
    private final MapFeed feed = new MapFeed();
    private final MapPolls polls = new MapPolls(feed, loop, POLL_PATIENCE);
    private final Peers peers;
    private final OwnReport own;
    private final Dialer dialer;
    private final ManagerCalls manager;
    private final MapFollower follower;
    private final Reporter reporter;
    private final Survey survey;

    /** {@code onReport} sees each report that goes out, on the loop. */
    public ClusterLink(
            Node self,
            List<InetSocketAddress> contacts,
            Credential credential,
            Peers peers,
            OwnReport own,
            Consumer<NodeReport> onReport) {
        this.peers = peers;
        this.own = own;
        this.dialer = new Dialer(loop, credential);
        this.manager = new ManagerCalls(dialer, peers);
        this.follower = new MapFollower(feed, dialer, manager, peers);
        this.survey = new Survey(loop, dialer, peers, manager, self, contacts);
        this.reporter = new Reporter(loop, manager, own, onReport, follower::follow);
        follower.onChange(_ -> polls.wake());
    }

    /** Serves other nodes and clients. Completes once the roster can be acted on. */
    public CompletableFuture<Void> open(Server server, ClusterKey key, Relief relief) {
        Runnable enforce = () -> server.revocations().update(peers.roster().getRevokedList());
        enforce.run();
        peers.onChange(enforce);
        Registrar registrar = new Registrar(key, this::askManager);
        server.serve(Service.SERVICE_JOIN, 0, loop, registrar::redeem);
        server.serve(
                Service.SERVICE_NODE,
                0,
                loop,
                new NodeService(this::awaitMap, survey::answer, manager, this::ownStatus, relief, registrar));
        return survey.start().thenRun(server.revocations()::caughtUp);
    }

    /** Serves on the node's loop a handler that does not block. */
    public void serve(Server server, Service service, Handler handler) {
        server.serve(service, 0, loop, handler);
    }

    /** Registers the node, whose disks must be known by now, and hands each new map to the listener on the loop. */
    public void join(Consumer<ClusterMap> listener) {
        loop.execute(() -> {
            follower.onChange(listener);
            listener.accept(feed.map());
            peers.onChange(reporter::reportNow);
            reporter.start();
        });
    }

    ClusterMap map() {
        return feed.map();
    }

    boolean hasManager() {
        return manager.isConnected();
    }

    /** Has this and all later reports say that the node is stopping. */
    void announceStop() {
        own.markStopping();
        reporter.reportNow();
    }

    public void reportNow() {
        reporter.reportNow();
    }

    @Override
    public CompletableFuture<Long> report(ChainReport report) {
        ManagerRequest request =
                ManagerRequest.newBuilder().setChainReport(report).build();
        return manager.call(request, CommittedEpoch.parser(), REPORT_TIMEOUT).thenApply(CommittedEpoch::getEpoch);
    }

    @Override
    public void wantMap(long epoch) {
        loop.execute(() -> follower.want(epoch));
    }

    private CompletableFuture<TrustReply> askManager(TrustRequest request) {
        return manager.call(ManagerRequest.newBuilder().setTrust(request).build(), TrustReply.parser(), TRUST_TIMEOUT);
    }

    private void awaitMap(GetMap request, Consumer<MapUpdate> answer) {
        if (feed.map().groups().containsKey(request.getAwaitedGroup())) {
            reporter.mentionAwaited(request.getAwaitedGroup());
        }
        follower.want(peers.roster().getEpoch());
        polls.await(request.getHaveEpoch(), answer);
    }

    private ClusterStatus ownStatus() {
        return OwnStatus.of(own.get(), peers.roster(), survey::seemsUp, reporter.refusal());
    }

    @Override
    public void close() {
        dialer.close();
        EventLoops.stop(loop);
    }
}
