package io.cairn.system.fault.rig;

import io.cairn.node.NodeConfig;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.map.Roles;
import io.cairn.protocol.wire.Identity;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/** The folder of one run, and all that has to be taken down when the run ends, also by a signal. */
final class Site implements AutoCloseable {
    /** Every port is free in a new network. */
    private static final int FIRST_PORT = 7401;

    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    final Path root;

    private final Deque<AutoCloseable> parts = new ArrayDeque<>();
    private final ClusterKey key = ClusterKey.generate();
    private final Layout layout;
    private final List<NodeConfig.Founder> nodes;
    private final List<NodeConfig.Founder> founders;

    Site(Path root, Layout layout) throws IOException {
        this.root = root;
        this.layout = layout;
        this.nodes = IntStream.range(0, layout.disks().size())
                .mapToObj(
                        i -> new NodeConfig.Founder("node" + (i + 1), new InetSocketAddress(LOOPBACK, FIRST_PORT + i)))
                .toList();
        this.founders = nodes.subList(0, nodes.size() - layout.joiners());
        key.save(root.resolve("key"));
        credential().save(credentialFile());
    }

    Credential credential() {
        Identity administrator =
                Identity.newBuilder().setName("tester").setAdministrator(true).build();
        return key.issue(
                administrator,
                founders.stream().map(NodeConfig.Founder::address).toList());
    }

    int founderCount() {
        return founders.size();
    }

    boolean hasThreeNodesWithDisks() {
        return layout.disks().stream().filter(count -> count > 0).count() >= 3;
    }

    Path credentialFile() {
        return root.resolve("credential");
    }

    synchronized List<Machine> buildMachines() throws IOException {
        List<Machine> machines = new ArrayList<>();
        for (int i = 0; i < nodes.size(); i++) {
            machines.add(build(nodes.get(i), layout.disks().get(i)));
        }
        return machines;
    }

    /** Parts are closed in the opposite order. */
    synchronized <T extends AutoCloseable> T own(T part) {
        parts.push(part);
        return part;
    }

    @Override
    public synchronized void close() {
        IllegalStateException failure = new IllegalStateException("something is left of the run in " + root);
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                failure.addSuppressed(e);
            }
        }
        if (failure.getSuppressed().length > 0) {
            throw failure;
        }
    }

    private Machine build(NodeConfig.Founder self, int diskCount) throws IOException {
        Volume system = volume(self.name());
        List<Folder> disks = new ArrayList<>();
        for (int number = 1; number <= diskCount; number++) {
            String name = "disk" + number;
            disks.add(folder(layout.separateDisks() ? volume(self.name() + "-" + name) : system, name));
        }
        Folder directory = folder(system, "node");
        NodeConfig config = new NodeConfig(
                self.name(),
                directory.path(),
                self.address(),
                NodeConfig.DEFAULT_RACK,
                disks.stream().map(Folder::path).toList(),
                founders.contains(self) ? founders : List.of(),
                founders.contains(self)
                        ? List.of()
                        : founders.stream().map(NodeConfig.Founder::address).toList(),
                root.resolve("key"),
                new NodeConfig.Owner(0, 0),
                layout.grace(),
                Roles.ALL,
                null,
                0);
        return own(new Machine(config, directory, disks, root.resolve(self.name() + ".log")));
    }

    private Volume volume(String name) throws IOException {
        return own(new Volume(root.resolve(name), layout.volumeBytes()));
    }

    private static Folder folder(Volume volume, String name) throws IOException {
        return new Folder(volume, Files.createDirectory(volume.root().resolve(name)));
    }
}
