package io.cairn.cli.cluster;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Errors;
import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.protocol.wire.ClusterStatus;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Show health, nodes, capacity and repairs, and what to do about any trouble.",
            "The exit status is 1 if no node answers."
        },
        footer = "cairn status --json")
public final class StatusCommand extends Subcommand {
    @Option(names = "--json", description = "Print JSON")
    private boolean json;

    @Override
    protected void run(Session session) throws IOException {
        Optional<LocalCluster> local = LocalCluster.owning(session.options().credential());
        List<LocalNode> localNodes = local.isPresent() ? local.get().nodes() : List.of();
        ClusterStatus status;
        try {
            status = session.cairn().status();
        } catch (IOException e) {
            if (json) {
                ClusterStatus unavailable = ClusterStatus.newBuilder()
                        .setHealth(ClusterStatus.Health.UNAVAILABLE)
                        .addProblems(Errors.describe(e))
                        .build();
                session.console()
                        .println(new StatusReport(unavailable, localNodes)
                                .toJson()
                                .toString());
            }
            throw e;
        }
        StatusReport report = new StatusReport(status, localNodes);
        if (json) {
            session.console().println(report.toJson().toString());
        } else {
            report.print(session.console());
        }
    }
}
