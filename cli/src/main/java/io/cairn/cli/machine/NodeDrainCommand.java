package io.cairn.cli.machine;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.client.Nodes;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "drain",
        description = {
            "Move the data and metadata of nodes to the others, and return when they have left the cluster and can be"
                    + " switched off. It is refused if that would cost redundancy.",
            "If you interrupt it, the drain goes on: run it again to wait. Name all nodes at once, and nothing is moved twice."
        },
        footer = "cairn node drain node4 node5")
final class NodeDrainCommand extends Subcommand {
    @Parameters(paramLabel = "NAME", arity = "1..*", description = "The nodes, as 'cairn status' names them")
    private List<String> names = List.of();

    @Option(names = "--cancel", description = "Keep nodes that are being drained, and give them their data back")
    private boolean cancel;

    @Override
    protected void run(Session session) throws IOException {
        Nodes nodes = session.cairn().nodes();
        if (cancel) {
            nodes.cancelDrain(names);
            names.forEach(name -> session.console().println(name + " stays in the cluster."));
        } else {
            nodes.drain(names);
            DrainWatcher.await(nodes, names, session.console());
            names.forEach(name -> session.console().println(name + " has left the cluster, and can be switched off."));
        }
    }
}
