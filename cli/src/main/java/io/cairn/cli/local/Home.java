package io.cairn.cli.local;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.cairn.cli.os.ThisProcess;
import io.cairn.node.NodeConfig;
import io.cairn.protocol.PrivateFiles;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.map.Roles;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The files of a local cluster. */
record Home(Path directory) {
    private static final String LOCK = "cluster.lock";
    private static final String MOUNT_LOGS = "mounts";
    private static final String CLUSTER_FILES = "cluster\\.(conf|key)|credential|node[0-9]+";
    private static final int STICKY = 01000;

    Path credential() {
        return directory.resolve("credential");
    }

    /** Waits until no other process is starting or stopping this cluster. */
    Closeable lock() throws IOException {
        PrivateFiles.createDirectories(directory);
        FileChannel channel = FileChannel.open(
                directory.resolve(LOCK),
                Set.of(CREATE, WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        try {
            channel.lock();
            return channel;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** Refuses a directory in which a new cluster would overwrite something. */
    void requireUnused() throws IOException {
        for (Path entry : entries()) {
            if (isClusterFile(entry)) {
                throw new IOException(("cannot create a cluster in %s: it holds %s, but no %s. Move that away, or set"
                                + " CAIRN_HOME to another directory.")
                        .formatted(directory, entry.getFileName(), ClusterFile.NAME));
            }
        }
    }

    /** Removes what a failed first start has left. */
    void discard(List<LocalNode> nodes) throws IOException {
        for (LocalNode node : nodes) {
            if (Files.exists(node.directory())) {
                try (Stream<Path> tree = Files.walk(node.directory())) {
                    for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                        Files.delete(path);
                    }
                }
            }
        }
        Files.deleteIfExists(key());
        Files.delete(directory.resolve(ClusterFile.NAME));
    }

    void generateKey(boolean tls) throws IOException {
        ClusterKey key = ClusterKey.generate();
        (tls ? key.withTlsOnLoopback() : key).save(key());
    }

    ClusterKey loadKey() throws IOException {
        return ClusterKey.load(key());
    }

    /** Writes the owner's credential. Until a cluster is founded it has none, so no command can store anything. */
    void issueCredential(List<LocalNode> nodes) throws IOException {
        loadKey()
                .issueFounder(ThisProcess.uid(), ThisProcess.gid(), addressesOf(nodes))
                .save(credential());
    }

    /** A credential to watch the nodes start with. It cannot be revoked, so they admit it at once. */
    Credential inspector(List<LocalNode> nodes) throws IOException {
        return loadKey().issueToSelf("cairn up", addressesOf(nodes));
    }

    private static List<InetSocketAddress> addressesOf(List<LocalNode> nodes) {
        return nodes.stream().map(LocalNode::address).toList();
    }

    /** Sets up the nodes that have no configuration. In a founded cluster they join, also one that was wiped. */
    void configure(ClusterFile cluster, List<LocalNode> nodes) throws IOException {
        List<NodeConfig.Founder> founders = nodes.stream()
                .map(node -> new NodeConfig.Founder(node.name(), node.address()))
                .toList();
        for (LocalNode node : nodes) {
            if (!Files.exists(NodeConfig.fileIn(node.directory()))) {
                List<InetSocketAddress> others = nodes.stream()
                        .map(LocalNode::address)
                        .filter(address -> !address.equals(node.address()))
                        .toList();
                if (cluster.founded() && others.isEmpty()) {
                    throw new IOException(
                            ("the cluster's only node has lost %s. Restore it, or remove %s to start" + " afresh.")
                                    .formatted(NodeConfig.fileIn(node.directory()), directory));
                }
                for (Path disk : node.disks()) {
                    PrivateFiles.createDirectories(disk);
                }
                new NodeConfig(
                                node.name(),
                                node.directory(),
                                node.address(),
                                NodeConfig.DEFAULT_RACK,
                                node.disks(),
                                cluster.founded() ? List.of() : founders,
                                cluster.founded() ? others : List.of(),
                                key(),
                                new NodeConfig.Owner(ThisProcess.uid(), ThisProcess.gid()),
                                cluster.gracePeriod(),
                                Roles.ALL,
                                null,
                                node.dashboardPort())
                        .save();
            }
        }
    }

    /** Closes the cluster's files to other users, and the directory too unless it also serves something else. */
    void makePrivate() throws IOException {
        boolean shared = ((int) Files.getAttribute(directory, "unix:mode") & STICKY) != 0;
        for (Path entry : entries()) {
            if (isClusterFile(entry) || entry.endsWith(LOCK) || entry.endsWith(MOUNT_LOGS)) {
                makePrivate(entry);
            } else {
                shared = true;
            }
        }
        if (!shared) {
            makePrivate(directory);
        }
    }

    private static void makePrivate(Path path) throws IOException {
        Files.setPosixFilePermissions(
                path, PosixFilePermissions.fromString(Files.isDirectory(path) ? "rwx------" : "rw-------"));
    }

    private static boolean isClusterFile(Path entry) {
        return String.valueOf(entry.getFileName()).matches(CLUSTER_FILES);
    }

    private List<Path> entries() throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        }
    }

    Path key() {
        return directory.resolve("cluster.key");
    }
}
