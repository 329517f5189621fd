package io.cairn.node;

import io.cairn.protocol.wire.Role;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * All that a node is told; it learns the rest from the cluster.
 *
 * @param directory holds this configuration, the node's log, and its share of the manager and the metadata
 * @param disks one directory for each disk that holds file contents
 * @param founders the nodes that create a new cluster together, this one among them. Each must be given the same list.
 *     Empty for a node that joins an existing cluster, also if it takes the place of a founder whose files are gone.
 * @param joinThrough other nodes to ask for the cluster map
 * @param rootOwner who owns the root directory of a new file system
 * @param gracePeriod how long a node or disk may be away before it is replaced
 * @param replicationAddress a second address, on which replication and repair travel to and from nodes that have one
 * @param dashboardPort 0 for none
 */
public record NodeConfig(
        String name,
        Path directory,
        InetSocketAddress address,
        String rack,
        List<Path> disks,
        List<Founder> founders,
        List<InetSocketAddress> joinThrough,
        Path keyFile,
        Owner rootOwner,
        Duration gracePeriod,
        List<Role> roles,
        @Nullable InetSocketAddress replicationAddress,
        int dashboardPort) {

    public static final String DEFAULT_RACK = "default";
    public static final Duration DEFAULT_GRACE_PERIOD = Duration.ofMinutes(10);

    /** How far above a node's own port its dashboard's is, unless another is chosen. */
    public static final int DASHBOARD_OFFSET = 80;

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,62}");

    /** One of the nodes that create a cluster. */
    public record Founder(String name, InetSocketAddress address) {
        public Founder {
            requireName(name);
        }
    }

    /** A user and a group, by number. */
    public record Owner(int uid, int gid) {}

    public NodeConfig {
        requireName(name);
        requireName(rack);
        directory = absolute(directory);
        keyFile = absolute(keyFile);
        disks = disks.stream().map(NodeConfig::absolute).toList();
        founders = List.copyOf(founders);
        joinThrough = List.copyOf(joinThrough);
        roles = List.copyOf(roles);
        require(!roles.isEmpty(), "a node needs a role");
        require(disks.isEmpty() || roles.contains(Role.STORAGE), "a node with disks needs the storage role");
        require(!address.equals(replicationAddress), "the replication address must differ from the node's address");
        require(disks.stream().distinct().count() == disks.size(), "a disk is named twice");
        require(gracePeriod.isPositive(), "the grace period must be longer than zero");
        require(!founders.isEmpty() || !joinThrough.isEmpty(), "a node needs founders, or a node to join through");
        require(
                founders.isEmpty() || founders.stream().map(Founder::name).anyMatch(name::equals),
                name + " is not among its founders");
    }

    /** The file in a node's directory that holds its configuration. */
    public static Path fileIn(Path directory) {
        return directory.resolve("node.conf");
    }

    public static NodeConfig load(Path directory) throws IOException {
        return ConfigFile.read(absolute(directory));
    }

    /** Creates the directory if need be. Paths are kept relative to it, so a cluster's folder can be moved whole. */
    public void save() throws IOException {
        ConfigFile.write(this);
    }

    /** Where {@link NodeMain} logs. Older logs are beside it, with higher numbers. */
    public Path logFile() {
        return directory.resolve("node.0.log");
    }

    private static Path absolute(Path path) {
        return path.toAbsolutePath().normalize();
    }

    private static void requireName(String name) {
        require(
                NAME.matcher(name).matches(),
                "'" + name + "' is not a name of 1 to 63 letters, digits, dots, dashes and underscores");
    }

    private static void require(boolean condition, String complaint) {
        if (!condition) {
            throw new IllegalArgumentException(complaint);
        }
    }
}
