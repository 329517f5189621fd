package io.cairn.cli.machine;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.cli.local.NodeJvm;
import io.cairn.cli.os.ThisProcess;
import io.cairn.node.NodeConfig;
import io.cairn.node.trust.Joining;
import io.cairn.protocol.auth.JoinToken;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description = {
            "Run this machine's node, until SIGTERM or Ctrl-C.",
            "The node remembers its options in CAIRN_HOME/node, so a restart needs none. Those that are given change it."
        },
        footer = "cairn node run --join TOKEN --rack b --disk /srv/disk1")
final class NodeRunCommand extends Subcommand {
    @Option(
            names = "--join",
            paramLabel = "TOKEN",
            description =
                    "Join a cluster, with a token from 'cairn invite' (default: CAIRN_JOIN). Once it has, this is passed over.")
    private String join = System.getenv().getOrDefault("CAIRN_JOIN", "");

    @Mixin
    private NodeOptions options = new NodeOptions();

    @Option(
            names = "--remove-disk",
            paramLabel = "DIR",
            description = "Stop using a disk. What it held is copied again from other nodes.")
    private List<Path> removedDisks = new ArrayList<>();

    @Option(names = "--reuse-disks", description = "Accept added disks that hold data of this cluster")
    private boolean reuseDisks;

    @Option(
            names = "--contact",
            paramLabel = "HOST",
            description = "Another node to find the cluster through, after all have changed address")
    private List<String> contacts = new ArrayList<>();

    @Override
    protected void run(Session session) throws IOException {
        Machine machine = Machine.here();
        Optional<JoinToken> token =
                parse(() -> Optional.of(join).filter(text -> !text.isEmpty()).map(JoinToken::parse));
        if (token.isEmpty() && machine.config().isEmpty()) {
            throw new IOException(("there is no node in %s. Run 'cairn init' to create a cluster, or add --join with a"
                            + " token from 'cairn invite'.")
                    .formatted(machine.home()));
        }
        NodeConfig config;
        try (Closeable _ = machine.lock()) {
            Optional<NodeConfig> old = machine.config();
            config = old.isPresent()
                    ? change(machine, old.get(), token, session)
                    : join(machine, token.orElseThrow(), session);
            machine.save(config);
        }
        Console console = session.console();
        console.println("Running " + Machine.describe(config) + ".");
        console.println("Its log is " + config.logFile() + ". Next, 'cairn status' shows how the cluster is.");
        console.flush();
        ThisProcess.replaceWith(NodeJvm.command(config.directory(), Memory.jvmFlags()));
    }

    private NodeConfig change(Machine machine, NodeConfig old, Optional<JoinToken> token, Session session)
            throws IOException {
        if (token.isPresent() && !token.get().cluster().equals(machine.cluster())) {
            throw new IOException(("the token is for another cluster than this machine's node belongs to. Nothing was"
                            + " changed. To give that node up, remove %s and empty its disks.")
                    .formatted(machine.home()));
        }
        NodeConfig config = parse(
                () -> options.change(old, removedDisks, contacts(old.address().getPort())));
        for (Path disk : removedDisks) {
            if (!old.disks().contains(disk.toAbsolutePath().normalize())) {
                session.console().note(disk + " is not a disk of this node, so it is not removed.");
            }
        }
        Machine.requireFreeAddresses(config);
        NewDisks.prepare(config, old.disks(), reuseDisks);
        return config;
    }

    /** All that can be checked is, before the token is spent. */
    private NodeConfig join(Machine machine, JoinToken token, Session session) throws IOException {
        if (!machine.clusters().stream().allMatch(token.cluster()::equals)) {
            throw machine.belongsToAnother();
        }
        NodeConfig config = parse(() -> options.describeNew(machine, token.nodes()));
        if (Addresses.isLoopback(config.address()) && token.nodes().stream().noneMatch(Addresses::isLoopback)) {
            throw wrongUsage("the cluster cannot reach a node on loopback. Give another --address, or none.");
        }
        Machine.requireFreeAddresses(config);
        NewDisks.prepare(config, List.of(), reuseDisks);
        Joining.redeem(
                token, config.name(), machine.keyFile(), session.options().timeout());
        session.console().println("Joined the cluster. An administrator's credential is " + machine.credential() + ".");
        return config;
    }

    private List<InetSocketAddress> contacts(int defaultPort) throws IOException {
        List<InetSocketAddress> addresses = new ArrayList<>();
        for (String contact : contacts) {
            addresses.add(Addresses.parse(contact, defaultPort));
        }
        return addresses;
    }
}
