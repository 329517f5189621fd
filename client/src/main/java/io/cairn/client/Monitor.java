package io.cairn.client;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.watch.TraceIds;
import io.cairn.protocol.wire.DashboardPass;
import io.cairn.protocol.wire.GetActivity;
import io.cairn.protocol.wire.GetAuthority;
import io.cairn.protocol.wire.GetEvents;
import io.cairn.protocol.wire.GetTrace;
import io.cairn.protocol.wire.IssuePass;
import io.cairn.protocol.wire.WatchReply;
import io.cairn.protocol.wire.WatchRequest;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * What a cluster did and is doing. All but {@link #traceThisClient} is for administrators. Nothing needs the manager,
 * and a reply names the nodes that had no part in it.
 */
public final class Monitor {
    private final Cluster cluster;

    Monitor(Cluster cluster) {
        this.cluster = cluster;
    }

    /** The first 1,000 events from an instant on. */
    public WatchReply events(Instant since) throws IOException {
        long micros = ChronoUnit.MICROS.between(Instant.EPOCH, since);
        return ask(WatchRequest.newBuilder().setGetEvents(GetEvents.newBuilder().setSinceMicros(micros)));
    }

    /** The last events, up to 1,000. */
    public WatchReply latestEvents(int count) throws IOException {
        return ask(WatchRequest.newBuilder()
                .setGetEvents(GetEvents.newBuilder().setLimit(count).setNewest(true)));
    }

    /** Has the nodes keep this client's further requests however busy they are, and gives the id to trace them by. */
    public String traceThisClient() {
        return TraceIds.format(cluster.traceIds().markAll());
    }

    /**
     * The first 5,000 steps of a request, or of all a client's requests.
     *
     * @throws IllegalArgumentException if the text is not an id
     */
    public WatchReply trace(String id) throws IOException {
        return ask(WatchRequest.newBuilder().setGetTrace(GetTrace.newBuilder().setId(TraceIds.parse(id))));
    }

    /** The slow operations, and each node's present traffic and the address of its dashboard. */
    public WatchReply activity() throws IOException {
        return ask(WatchRequest.newBuilder().setGetActivity(GetActivity.getDefaultInstance()));
    }

    /** A token for any node's web server. It ends when this client's credential is revoked, if not before. */
    public String token(DashboardPass.Scope scope) throws IOException {
        return ask(WatchRequest.newBuilder().setIssuePass(IssuePass.newBuilder().setScope(scope)))
                .getToken();
    }

    /** In PEM, the certificate that a browser or a scraper must trust. */
    public String authority() throws IOException {
        return ask(WatchRequest.newBuilder().setGetAuthority(GetAuthority.getDefaultInstance()))
                .getAuthority();
    }

    private WatchReply ask(WatchRequest.Builder request) throws IOException {
        return Futures.await(cluster.watch(request.build()));
    }
}
