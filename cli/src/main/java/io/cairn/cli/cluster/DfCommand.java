package io.cairn.cli.cluster;

import com.google.gson.JsonObject;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Table;
import io.cairn.cli.console.Units;
import io.cairn.client.CairnPath;
import io.cairn.client.Usage;
import io.cairn.protocol.wire.ClusterStatus;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Show how much disk space is used and free.",
            "The first line counts every copy, on all nodes. Live data, snapshots and trash are the sizes of their"
                    + " files, which take less where they have holes or share data. Redundancy is the further copies, and parity."
                    + " A credential with a subtree gets the sizes of the files in that."
        },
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
        Usage usage = session.cairn().usage(session.top());
        long live = usage.bytes() - usage.snapshotBytes();
        long redundancy = status.getRedundantBytes();
        if (json) {
            JsonObject space = new JsonObject();
            StatusJson.addSpace(space, status);
            space.addProperty("liveBytes", live);
            space.addProperty("snapshotBytes", usage.snapshotBytes());
            space.addProperty("trashBytes", usage.trashBytes());
            space.addProperty("redundancyBytes", redundancy);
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
        session.console().println("");
        try (Table table = new Table(session.console(), "lr", 2)) {
            table.row("Live data", size(live));
            table.row("Snapshots", size(usage.snapshotBytes()));
            table.row("Trash", size(usage.trashBytes()));
            table.row("Redundancy", size(redundancy));
        }
    }

    private String size(long bytes) {
        return human ? Units.shortSize(bytes) : Long.toString(Units.kibibytes(bytes));
    }
}
