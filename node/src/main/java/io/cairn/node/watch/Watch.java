package io.cairn.node.watch;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.node.dashboard.Dashboard;
import io.cairn.node.dashboard.Passes;
import io.cairn.node.dashboard.Sources;
import io.cairn.node.events.EventCopies;
import io.cairn.node.events.EventLog;
import io.cairn.node.requests.RequestLog;
import io.cairn.node.requests.SlowOperations;
import io.cairn.node.requests.TrafficHistory;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.tls.NodeCertificate;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.ClusterEvent;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.GetActivity;
import io.cairn.protocol.wire.GetEvents;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeActivity;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.WatchReply;
import io.cairn.protocol.wire.WatchRequest;
import io.netty.channel.EventLoop;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;

/** All that lets administrators watch a node, on one event loop of its own. It answers {@code SERVICE_WATCH}. */
public final class Watch implements AutoCloseable {
    private static final long LAST_HARVEST_MILLIS = 300;

    /** What the node lends it. With a {@code dashboardPort} of 0, no dashboard is served. */
    public record Settings(
            Node self,
            Path directory,
            int dashboardPort,
            ClusterKey key,
            Credential credential,
            Supplier<Roster> roster,
            Supplier<Cluster> client) {}

    private final EventLoop loop = EventLoops.start("watch");
    private final TrafficHistory traffic = new TrafficHistory();
    private final String name;
    private final Dialer dialer;
    private final Colleagues colleagues;
    private final EventCopies copies;
    private final EventLog events;
    private final SlowOperations slow;
    private final RequestLog requests;
    private final Passes passes;
    private final NodeCertificate certificate;
    private final String dashboard;
    private volatile ClusterMap map = ClusterMap.EMPTY;

    /** Make it before the roles, and close it after them, so that it misses none of their events. */
    @SuppressWarnings("FutureReturnValueIgnored") // The ticks end with the loop.
    public Watch(Settings settings, Server server) {
        Path logs = settings.directory().resolve("logs");
        name = settings.self().getName();
        dialer = new Dialer(loop, settings.credential());
        colleagues = new Colleagues(settings.self(), dialer, settings.roster());
        copies = new EventCopies(colleagues::eventKeepers, colleagues::send);
        events = new EventLog(name, logs, this::copy);
        slow = new SlowOperations(name, () -> map);
        requests = new RequestLog(name, logs, server.recorders(), loop, traffic, slow);
        passes = new Passes(settings.key().secret(), server.revocations(), InstantSource.system());
        Sources sources = new Sources(name, colleagues::status, colleagues::askAll, settings.client(), traffic, slow);
        InetAddress host = server.address().getAddress();
        certificate = server.certificate();
        boolean encrypted = settings.key().tlsOnLoopback() || !host.isLoopbackAddress();
        dashboard = settings.dashboardPort() == 0
                ? ""
                : new Dashboard(passes, sources, encrypted ? certificate : null)
                        .listen(
                                new InetSocketAddress(host, settings.dashboardPort()),
                                settings.self().getHost(),
                                loop);
        server.serve(Service.SERVICE_WATCH, 0, loop, this::handle);
        // Each tick is a task of its own, because a periodic task that throws is never run again.
        loop.scheduleWithFixedDelay(() -> loop.execute(this::tick), 1, 1, TimeUnit.SECONDS);
    }

    public void update(ClusterMap newer) {
        map = newer;
    }

    /** Logs the steps of the last second. Call it before the roles stop. */
    public void flush() {
        Futures.done()
                .thenComposeAsync(_ -> requests.harvest(), loop)
                .orTimeout(LAST_HARVEST_MILLIS, TimeUnit.MILLISECONDS)
                .handle((_, _) -> true)
                .join();
    }

    @Override
    public void close() {
        events.close();
        dialer.close();
        EventLoops.stop(loop);
        requests.close();
    }

    private void tick() {
        copies.send();
        Futures.background(requests.harvest());
    }

    private void copy(ClusterEvent event) {
        try {
            loop.execute(() -> copies.add(event));
        } catch (RejectedExecutionException _) {
            // The node has just stopped, which is no reason to fail whoever logged the event.
        }
    }

    private void handle(Call call) throws CairnException {
        Audience.ADMINISTRATORS.require(call.caller());
        WatchRequest request = call.request(WatchRequest.parser());
        boolean own = request.getOwn();
        CompletableFuture<WatchReply> reply = switch (request.getOperationCase()) {
            case GET_EVENTS -> own ? ownEvents(request.getGetEvents()) : colleagues.askAll(request);
            case GET_TRACE -> own ? requests.trace(request.getGetTrace().getId()) : colleagues.askAll(request);
            case GET_ACTIVITY -> own ? ownActivity(request.getGetActivity()) : colleagues.askAll(request);
            case ISSUE_PASS ->
                CompletableFuture.completedFuture(WatchReply.newBuilder()
                        .setToken(passes.issue(
                                call.caller(), request.getIssuePass().getScope()))
                        .build());
            case GET_AUTHORITY -> authority();
            case KEEP_EVENTS -> {
                Audience.NODES.require(call.caller());
                events.keepCopies(request.getKeepEvents().getEventsList());
                yield CompletableFuture.completedFuture(WatchReply.getDefaultInstance());
            }
            case OPERATION_NOT_SET -> Futures.failed(ErrorCode.MALFORMED, "this node does not know the request");
        };
        Futures.when(reply, call::reply, failure -> call.fail(failure.failure()));
    }

    private CompletableFuture<WatchReply> authority() {
        try {
            return CompletableFuture.completedFuture(WatchReply.newBuilder()
                    .setAuthority(certificate.authorityPem())
                    .build());
        } catch (SSLException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private CompletableFuture<WatchReply> ownEvents(GetEvents request) {
        return events.find(request)
                .thenApply(found -> WatchReply.newBuilder().addAllEvents(found).build());
    }

    private CompletableFuture<WatchReply> ownActivity(GetActivity request) {
        return CompletableFuture.completedFuture(WatchReply.newBuilder()
                .addNodes(NodeActivity.newBuilder()
                        .setName(name)
                        .setDashboard(dashboard)
                        .setLatest(traffic.latest()))
                .addAllSamples(traffic.samples(request.getSamples()))
                .addAllSlow(slow.now())
                .build());
    }
}
