package io.cairn.cli.cluster;

import com.google.gson.JsonObject;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Json;
import io.cairn.cli.console.Table;
import io.cairn.client.CairnPath;
import io.cairn.client.FileLocation;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Show a path's metadata shard, and the nodes that hold each of its objects.",
            "Nodes are in chain order: writes enter at the first. Those of a coded object are in the order of its shards, data first."
        },
        footer = "cairn locate /videos/launch.mp4")
public final class LocateCommand extends Subcommand {
    @Option(names = "--json", description = "Print JSON")
    private boolean json;

    @Parameters(paramLabel = "PATH", description = "A file or directory")
    private CairnPath path = CairnPath.ROOT;

    @Override
    protected void run(Session session) throws IOException {
        FileLocation location = session.cairn().locate(path);
        if (json) {
            session.console().println(toJson(location).toString());
            return;
        }
        session.console().println("Shard " + location.shard());
        if (!location.objects().isEmpty()) {
            try (Table table = new Table(session.console(), "rrrl", 2)) {
                table.row("OBJECT", "OFFSET", "BYTES", "NODES");
                for (FileLocation.StoredObject object : location.objects()) {
                    table.row(
                            object.index(),
                            object.offset(),
                            object.length(),
                            String.join(" ", object.nodes()) + remark(object));
                }
            }
        }
    }

    private static String remark(FileLocation.StoredObject object) {
        if (!object.erasure().isEmpty()) {
            return " (coded " + object.erasure() + ")";
        }
        return object.shared() ? " (shared)" : "";
    }

    private static JsonObject toJson(FileLocation location) {
        JsonObject json = new JsonObject();
        json.addProperty("shard", location.shard());
        json.add("objects", Json.array(location.objects(), LocateCommand::toJson));
        return json;
    }

    private static JsonObject toJson(FileLocation.StoredObject object) {
        JsonObject json = new JsonObject();
        json.addProperty("index", object.index());
        json.addProperty("offset", object.offset());
        json.addProperty("length", object.length());
        json.addProperty("shared", object.shared());
        if (!object.erasure().isEmpty()) {
            json.addProperty("erasure", object.erasure());
        }
        json.add("nodes", Json.array(object.nodes()));

        return json;
    }
}
