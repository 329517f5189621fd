package io.cairn.cli.machine;

import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.os.ProcessStat;
import io.cairn.cli.os.ThisProcess;
import io.cairn.client.ClientOptions;
import io.cairn.node.DirectoryLock;
import io.cairn.node.NodeConfig;
import io.cairn.protocol.PrivateFiles;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Credential;
import io.netty.util.NetUtil;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** The files of this machine's node. It is set up once its configuration is there, which is written after its key. */
public record Machine(Path home) {
    public static Machine here() {
        return new Machine(ClientOptions.home().toAbsolutePath().normalize());
    }

    /** Where the node's key is, if this is the default credential of a node's machine. */
    public static Path keyBeside(Path credential) {
        return new Machine(credential.toAbsolutePath().resolveSibling("")).keyFile();
    }

    public Path directory() {
        return home.resolve("node");
    }

    Path keyFile() {
        return directory().resolve("cluster.key");
    }

    /** An administrator's, where commands look by default. */
    Path credential() {
        return home.resolve("credential");
    }

    NodeConfig.Owner owner() throws IOException {
        return new NodeConfig.Owner(ThisProcess.uid(), ThisProcess.gid());
    }

    /** Whether 'cairn init' or a join has set this home up. */
    public boolean hasNode() {
        return Files.exists(NodeConfig.fileIn(directory()));
    }

    Optional<NodeConfig> config() throws IOException {
        return Files.notExists(NodeConfig.fileIn(directory()))
                ? Optional.empty()
                : Optional.of(NodeConfig.load(directory()));
    }

    boolean isRunning() throws IOException {
        OptionalLong holder = DirectoryLock.lastHolder(directory());
        return holder.isPresent() && ProcessStat.of(holder.getAsLong()).isPresent();
    }

    /** Keeps other commands out, and fails if the node is running. */
    Closeable lock() throws IOException {
        if (LocalCluster.owning(credential()).isPresent()) {
            throw new IOException(home
                    + " holds a local cluster, from 'cairn up'. Set CAIRN_HOME to another directory for this node.");
        }
        PrivateFiles.createDirectories(directory());
        if (!ThisProcess.owns(directory())) {
            throw new IOException("%s belongs to %s. Run the node as that user."
                    .formatted(directory(), Files.getOwner(directory()).getName()));
        }
        return DirectoryLock.acquire(directory());
    }

    /** Fails, with the option to change, unless the node can listen wherever it has to. */
    static void requireFreeAddresses(NodeConfig config) throws IOException {
        Addresses.requireFree(config.address(), "--address", "--port");
        InetSocketAddress second = config.replicationAddress();
        if (second != null) {
            Addresses.requireFree(second, "--replication-address", "--port");
        }
        if (config.dashboardPort() != 0) {
            var dashboard = new InetSocketAddress(config.address().getAddress(), config.dashboardPort());
            Addresses.requireFree(dashboard, "--address", "--dashboard-port");
        }
    }

    /** Saves the configuration, and sees that the credential here leads to the node. */
    void save(NodeConfig config) throws IOException {
        if (!config().equals(Optional.of(config))) {
            config.save();
        }
        if (Files.notExists(credential())) {
            ClusterKey.load(keyFile())
                    .issueFounder(ThisProcess.uid(), ThisProcess.gid(), seeds(config, config.joinThrough()))
                    .save(credential());
            return;
        }
        Credential present = Credential.load(credential());
        if (present.cluster().equals(cluster()) && !present.nodes().contains(config.address())) {
            present.withNodes(seeds(config, present.nodes())).save(credential());
        }
    }

    /** Those whose key or credential is here. */
    List<String> clusters() throws IOException {
        List<String> clusters = new ArrayList<>();
        if (Files.exists(keyFile())) {
            clusters.add(cluster());
        }
        if (Files.exists(credential())) {
            clusters.add(Credential.load(credential()).cluster());
        }
        return clusters;
    }

    String cluster() throws IOException {
        return ClusterKey.load(keyFile()).cluster();
    }

    IOException belongsToAnother() {
        return new IOException(
                home
                        + " holds the credential or key of another cluster. Move that away, or set CAIRN_HOME to another directory.");
    }

    static String describe(NodeConfig config) {
        InetSocketAddress second = config.replicationAddress();
        return "%s at %s%s, in rack %s, with %s"
                .formatted(
                        config.name(),
                        NetUtil.toSocketAddressString(config.address()),
                        second == null ? "" : " (replicating on " + NetUtil.toSocketAddressString(second) + ")",
                        config.rack(),
                        config.disks().isEmpty()
                                ? "no disks"
                                : String.join(
                                        ", ",
                                        config.disks().stream()
                                                .map(Path::toString)
                                                .toList()));
    }

    private static List<InetSocketAddress> seeds(NodeConfig config, List<InetSocketAddress> others) {
        return Stream.concat(Stream.of(config.address()), others.stream())
                .distinct()
                .toList();
    }
}
