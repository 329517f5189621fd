package io.cairn.cli.machine;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import picocli.CommandLine.Command;

@Command(
        description = "Run this machine's node, or manage another.",
        footer = "cairn node run --join TOKEN --rack b --disk /srv/disk1",
        subcommands = {NodeRunCommand.class, NodeDrainCommand.class, NodeRemoveCommand.class})
public final class NodeCommand extends Subcommand {
    @Override
    protected void run(Session session) {
        throw wrongUsage(
                "node needs a command: " + String.join(", ", spec.subcommands().keySet()));
    }
}
