package io.cairn.node.dashboard;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.cairn.node.metrics.Metrics;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.watch.Descriptions;
import io.cairn.protocol.watch.TraceIds;
import io.cairn.protocol.wire.GetActivity;
import io.cairn.protocol.wire.GetEvents;
import io.cairn.protocol.wire.GetStatus;
import io.cairn.protocol.wire.SlowOperation;
import io.cairn.protocol.wire.WatchRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.concurrent.CompletableFuture;

/** The views of the cluster as a whole. They answer whichever nodes are down. */
final class ClusterViews {
    private static final int EVENTS = 500;

    private final Sources sources;

    ClusterViews(Sources sources) {
        this.sources = sources;
    }

    /** The status, the slow operations, and the traffic of the last {@code seconds}. */
    CompletableFuture<Response> overview(Query query) throws CairnException {
        GetActivity.Builder get =
                GetActivity.newBuilder().setSamples(Math.clamp(query.number("seconds"), 0, Integer.MAX_VALUE));
        WatchRequest request = WatchRequest.newBuilder().setGetActivity(get).build();
        return sources.status()
                .apply(GetStatus.getDefaultInstance())
                .thenCombine(sources.allNodes().apply(request), (status, activity) -> {
                    JsonArray slow = new JsonArray();
                    activity.getSlowList().forEach(operation -> slow.add(describe(operation)));
                    JsonObject json = new JsonObject();
                    json.addProperty("servedBy", sources.node());
                    json.add("status", Json.of(status));
                    json.add(
                            "activity", Json.of(activity.toBuilder().clearSlow().build()));
                    json.add("slow", slow);
                    return Response.json(json);
                });
    }

    /** The newest events from the microsecond {@code since} on. */
    CompletableFuture<Response> events(Query query) throws CairnException {
        GetEvents.Builder get = GetEvents.newBuilder()
                .setSinceMicros(query.number("since"))
                .setLimit(EVENTS)
                .setNewest(true);
        return sources.allNodes()
                .apply(WatchRequest.newBuilder().setGetEvents(get).build())
                .thenApply(reply -> Response.json(Json.of(reply)));
    }

    CompletableFuture<Response> metrics() {
        GetStatus brief =
                GetStatus.newBuilder().setBrief(true).setNode(sources.node()).build();
        return sources.status().apply(brief).thenApply(status -> {
            Metrics metrics = Metrics.of(sources.node(), status, sources.traffic(), sources.slow());
            return new Response(HttpResponseStatus.OK, Metrics.CONTENT_TYPE, metrics.text());
        });
    }

    private static JsonObject describe(SlowOperation slow) {
        JsonObject json = Json.of(slow);
        json.addProperty(
                "id",
                slow.getStep().getId() == 0
                        ? ""
                        : TraceIds.format(slow.getStep().getId()));
        json.addProperty("subject", Descriptions.subjectOf(slow.getStep()));
        json.addProperty("client", Descriptions.clientOf(slow));
        json.addProperty("holder", Descriptions.of(slow.getHolder()));
        return json;
    }
}
