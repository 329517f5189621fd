package io.cairn.cli.machine;

import picocli.CommandLine.Command;

@Command(
        description = "Run this machine's node, or manage another.",
        footer = "cairn node run --join TOKEN --rack b --disk /srv/disk1",
        subcommands = {NodeRunCommand.class, NodeDrainCommand.class, NodeRemoveCommand.class})
public final class NodeCommand {}
