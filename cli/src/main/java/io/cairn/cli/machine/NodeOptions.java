package io.cairn.cli.machine;

import static io.cairn.cli.local.LocalCluster.DEFAULT_PORT;
import static io.cairn.node.NodeConfig.DASHBOARD_OFFSET;
import static java.util.Objects.requireNonNullElse;

import io.cairn.node.NodeConfig;
import io.cairn.protocol.map.Roles;
import io.cairn.protocol.wire.Role;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What an operator can say of a node. Methods throw {@link IllegalArgumentException} where that makes no sense. */
final class NodeOptions {

    private static final String NONE = "none";

    @Option(
            names = "--disk",
            paramLabel = "DIR",
            description = "Add a disk for file contents; repeat it for each (default: CAIRN_HOME/node/disk1)")
    private List<Path> disks = new ArrayList<>();

    @Option(names = "--rack", paramLabel = "NAME", description = "What it can fail together with: a rack, room or zone")
    private @Nullable String rack;

    @Option(names = "--roles", paramLabel = "LIST", description = "Some of manager,metadata,storage (default: all)")
    private @Nullable String roles;

    @Option(names = "--name", paramLabel = "NAME", description = "Its name, for good (default: this machine's)")
    private @Nullable String name;

    @Option(
            names = "--address",
            paramLabel = "HOST",
            description = "Where clients and nodes reach it, or a network such as 10.0.0.0/24 for its address there"
                    + " (default: the one that leads to the cluster)")
    private @Nullable String address;

    @Option(names = "--port", paramLabel = "P", description = "The port on each of its addresses (default: 7400)")
    private @Nullable Integer port;

    @Option(
            names = "--replication-address",
            paramLabel = "HOST",
            description = "A second address or network, for all replication and repair; or 'none'")
    private @Nullable String replication;

    @Option(names = "--dashboard-port", paramLabel = "P", description = "0 for no dashboard (default: its port + 80)")
    private @Nullable Integer dashboardPort;

    @Option(
            names = "--grace",
            paramLabel = "DURATION",
            description = "How long a node may be away before others take its place (default: 10m)")
    private @Nullable Duration grace;

    /** A node that founds a cluster if it has no contacts, and otherwise joins through them. */
    NodeConfig describeNew(Machine machine, List<InetSocketAddress> contacts) throws IOException {
        String chosenName = name != null ? name : hostName();
        InetSocketAddress first = address != null
                ? Addresses.parseOwn(address, port(DEFAULT_PORT))
                : new InetSocketAddress(defaultAddress(contacts), port(DEFAULT_PORT));
        NodeConfig blank = new NodeConfig(
                chosenName,
                machine.directory(),
                first,
                NodeConfig.DEFAULT_RACK,
                List.of(),
                contacts.isEmpty() ? List.of(new NodeConfig.Founder(chosenName, first)) : List.of(),
                contacts,
                machine.keyFile(),
                machine.owner(),
                NodeConfig.DEFAULT_GRACE_PERIOD,
                Roles.ALL,
                null,
                first.getPort() + DASHBOARD_OFFSET);
        return change(blank, List.of(), List.of());
    }

    /** The node with what was said of it now. What was not said stays as it is. */
    NodeConfig change(NodeConfig old, List<Path> removedDisks, List<InetSocketAddress> contacts) throws IOException {
        if (name != null && !name.equals(old.name())) {
            throw new IllegalArgumentException(
                    "this machine's node is named %s, and a node keeps its name".formatted(old.name()));
        }
        int newPort = port(old.address().getPort());
        InetSocketAddress first =
                address != null ? Addresses.parseOwn(address, newPort) : withPort(old.address(), newPort);
        List<Role> newRoles = roles != null ? Roles.parse(roles) : old.roles();
        return new NodeConfig(
                old.name(),
                old.directory(),
                first,
                requireNonNullElse(rack, old.rack()),
                disks(old, removedDisks, newRoles),
                old.founders().stream()
                        .map(each -> each.name().equals(old.name()) ? new NodeConfig.Founder(old.name(), first) : each)
                        .toList(),
                contacts.isEmpty() ? old.joinThrough() : contacts,
                old.keyFile(),
                old.rootOwner(),
                requireNonNullElse(grace, old.gracePeriod()),
                newRoles,
                second(old.replicationAddress(), first.getPort()),
                dashboardPort(old, first.getPort()));
    }

    private List<Path> disks(NodeConfig old, List<Path> removed, List<Role> newRoles) {
        List<Path> gone = removed.stream().map(NodeOptions::absolute).toList();
        List<Path> all = Stream.concat(old.disks().stream(), disks.stream().map(NodeOptions::absolute))
                .distinct()
                .filter(disk -> !gone.contains(disk))
                .toList();
        if (!all.isEmpty() || !newRoles.contains(Role.STORAGE)) {
            return all;
        }
        if (!old.disks().isEmpty()) {
            throw new IllegalArgumentException(
                    "that would leave a storage node no disk. Add one, or change its --roles.");
        }
        return List.of(old.directory().resolve("disk1"));
    }

    private InetAddress defaultAddress(List<InetSocketAddress> contacts) throws IOException {
        if (!contacts.isEmpty()) {
            return Addresses.towards(contacts);
        }
        InetSocketAddress second = second(null, DEFAULT_PORT);
        return Addresses.primary(second == null ? null : second.getAddress());
    }

    private @Nullable InetSocketAddress second(@Nullable InetSocketAddress old, int newPort) throws IOException {
        if (replication != null) {
            return replication.equalsIgnoreCase(NONE) ? null : Addresses.parseOwn(replication, newPort);
        }
        return old == null || port == null ? old : withPort(old, newPort);
    }

    private int dashboardPort(NodeConfig old, int newPort) {
        boolean follows = old.dashboardPort() == old.address().getPort() + DASHBOARD_OFFSET;
        int chosen = requireNonNullElse(dashboardPort, follows ? newPort + DASHBOARD_OFFSET : old.dashboardPort());
        if (chosen < 0 || chosen > 0xffff || chosen == newPort) {
            throw new IllegalArgumentException(
                    "the dashboard cannot have port " + chosen + ". Choose another with --dashboard-port.");
        }
        return chosen;
    }

    private int port(int otherwise) {
        if (port != null && (port < 1 || port > 0xffff)) {
            throw new IllegalArgumentException("the port must be from 1 to 65535");
        }
        return requireNonNullElse(port, otherwise);
    }

    private static InetSocketAddress withPort(InetSocketAddress address, int port) {
        return new InetSocketAddress(address.getHostString(), port);
    }

    private static Path absolute(Path path) {
        return path.toAbsolutePath().normalize();
    }

    private static String hostName() throws IOException {
        return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip().split("\\.", 2)[0];
    }
}
