package io.cairn.cli.cluster;

import com.google.gson.JsonObject;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Table;
import io.cairn.cli.console.Units;
import io.cairn.client.CairnPath;
import io.cairn.protocol.wire.ClusterStatus;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {"Show how much disk space is used and free.", "The figures count every copy, on all nodes."},
        footer = "cairn df -h")
public final class DfCommand extends Subcommand {
    @Option(
            names = {"-h", "--human-readable"},
            description = "Print sizes such as 1.5G (default: in KiB)")
    private boolean human;

    @Option(names = "--json", description = "Print JSON")
    private boolean json;

    @Parameters(paramLabel = "PATH", description = "Paths that must exist; all share the same space")
    private List<CairnPath> paths = List.of();

    @Override
    protected void run(Session session) throws IOException {
        for (CairnPath path : paths) {
            session.cairn().stat(path);
        }
        ClusterStatus status = session.cairn().status();
        if (json) {
            JsonObject space = new JsonObject();
            Json.addSpace(space, status);
            session.console().println(space.toString());
            return;
        }
        long used = status.getUsedBytes();
        long free = status.getFreeBytes();
        long percent = used == 0 ? 0 : (long) Math.ceil(100.0 * used / (used + free));
        try (Table table = new Table(session.console(), "lrrrrr", 2)) {
            table.row("Filesystem", human ? "Size" : "1K-blocks", "Used", "Available", "Use%", "Copies");
            table.row(
                    "cairn",
                    size(status.getCapacityBytes()),
                    size(used),
                    size(free),
                    percent + "%",
                    status.getReplicas());
        }
    }

    private String size(long bytes) {
        return human ? Units.shortSize(bytes) : Long.toString(Units.kibibytes(bytes));
    }
}
