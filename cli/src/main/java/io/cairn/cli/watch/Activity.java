package io.cairn.cli.watch;

import com.google.gson.JsonObject;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Json;
import io.cairn.client.Monitor;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.watch.Descriptions;
import io.cairn.protocol.watch.TraceIds;
import io.cairn.protocol.wire.ClientProcess;
import io.cairn.protocol.wire.DashboardPass;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.NodeActivity;
import io.cairn.protocol.wire.SlowOperation;
import io.cairn.protocol.wire.WatchReply;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Predicate;

/** What only administrators are told of a cluster's status: the slow operations, and where the dashboards are. */
public final class Activity {
    private static final int SHOWN = 10;

    private final Monitor monitor;
    private final WatchReply reply;

    public Activity(Monitor monitor) throws IOException {
        this.monitor = monitor;
        this.reply = monitor.activity();
    }

    /** Empty for anybody but an administrator, and if the cluster has stopped answering. */
    public static Optional<Activity> ifAvailable(Monitor monitor) throws IOException {
        try {
            return Optional.of(new Activity(monitor));
        } catch (CairnException e) {
            if (e.code() == ErrorCode.EPERM || e.code() == ErrorCode.UNAVAILABLE) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** The address that opens the first dashboard signed in. Empty if no node that answered serves one. */
    public Optional<String> dashboard() throws IOException {
        return dashboard(_ -> true);
    }

    Optional<String> dashboard(Predicate<String> ofNode) throws IOException {
        for (NodeActivity node : reply.getNodesList()) {
            if (!node.getDashboard().isEmpty() && ofNode.test(node.getName())) {
                return Optional.of(node.getDashboard() + "?token=" + monitor.token(DashboardPass.Scope.DASHBOARD));
            }
        }
        return Optional.empty();
    }

    public void print(Console console) {
        if (reply.getSlowCount() > 0) {
            console.println("");
            console.println(
                    reply.getSlowCount() > SHOWN ? "The " + SHOWN + " slowest operations:" : "Slow operations:");
            reply.getSlowList().stream().limit(SHOWN).forEach(slow -> console.println("  " + Descriptions.of(slow)));
        }
    }

    public void addTo(JsonObject status) throws IOException {
        dashboard().ifPresent(address -> status.addProperty("dashboard", address));
        status.add("slowOperations", Json.array(reply.getSlowList(), Activity::toJson));
    }

    private static JsonObject toJson(SlowOperation slow) {
        JsonObject json = new JsonObject();
        json.addProperty("request", TraceIds.format(slow.getStep().getId()));
        json.addProperty("node", slow.getStep().getNode());
        json.addProperty("operation", slow.getStep().getOperation());
        json.addProperty("subject", Descriptions.subjectOf(slow));
        json.addProperty("client", Descriptions.clientOf(slow));
        json.addProperty("seconds", (double) slow.getStep().getNanos() / 1e9);
        json.addProperty("waitsFor", slow.getWaitsFor());
        if (slow.hasHolder()) {
            json.add("holder", toJson(slow.getHolder()));
        }
        return json;
    }

    private static JsonObject toJson(ClientProcess client) {
        JsonObject json = new JsonObject();
        json.addProperty("user", client.getUser());
        json.addProperty("host", client.getHost());
        json.addProperty("pid", client.getPid());
        return json;
    }
}
