package io.cairn.cli.machine;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.client.Nodes;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "remove",
        description = {
            "Forget nodes that are down and will not return. Other nodes take their place at once, where there are enough.",
            "For a node that still runs, use 'cairn node drain'."
        },
        footer = "cairn node remove node4")
final class NodeRemoveCommand extends Subcommand {
    @Parameters(paramLabel = "NAME", arity = "1..*", description = "The nodes, as 'cairn status' names them")
    private List<String> names = List.of();

    @Override
    protected void run(Session session) throws IOException {
        Nodes nodes = session.cairn().nodes();
        nodes.remove(names);
        DrainWatcher.await(nodes, names, session.console());
        names.forEach(name -> session.console()
                .println(name + " has left the cluster. 'cairn status' shows any repair that is still under way."));
    }
}
