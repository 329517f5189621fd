package io.cairn.cli.machine;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.node.NodeConfig;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.wire.Role;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        description = {
            "Create a cluster, with this machine as its first node.",
            "It makes the keys and an administrator's credential in CAIRN_HOME (default: ~/.cairn). 'cairn node run'"
                    + " then starts the node."
        },
        footer = "cairn init --rack a --disk /srv/disk1 --disk /srv/disk2")
public final class InitCommand extends Subcommand {
    @Mixin
    private NodeOptions options = new NodeOptions();

    @Override
    protected void run(Session session) throws IOException {
        Machine machine = Machine.here();
        requireUnused(machine);
        NodeConfig config = parse(() -> options.describeNew(machine, List.of()));
        if (!config.roles().containsAll(List.of(Role.MANAGER, Role.METADATA))) {
            throw wrongUsage("the first node needs the manager and metadata roles. It can give them up later.");
        }
        try (Closeable _ = machine.lock()) {
            requireUnused(machine);
            if (!machine.clusters().isEmpty()) {
                throw machine.belongsToAnother();
            }
            Machine.requireFreeAddresses(config);
            NewDisks.prepare(config, List.of(), false);
            ClusterKey.generate().save(machine.keyFile());
            machine.save(config);
        }
        Console console = session.console();
        console.println("Created a cluster, whose first node is " + Machine.describe(config) + ".");
        console.println("Its administrator's credential is " + machine.credential() + ".");
        """
        Next:
          cairn node run            run this node, here or as a service
          cairn invite              then get a token for each other machine
        """.lines().forEach(console::println);
    }

    private static void requireUnused(Machine machine) throws IOException {
        if (machine.config().isPresent()) {
            throw new IOException(("this machine has a node already, in %s. Nothing was changed. 'cairn node run'"
                            + " starts it, and takes the same options.")
                    .formatted(machine.directory()));
        }
    }
}
