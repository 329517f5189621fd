package io.cairn.system;

import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.Cairn;
import io.cairn.client.ClientOptions;
import io.cairn.node.NodeConfig;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.wire.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Real node processes on free ports, and the clients that a test has connected to them. */
public final class TestCluster implements AutoCloseable {
    private final LocalCluster nodes;
    private final List<Cairn> clients = new ArrayList<>();

    private TestCluster(LocalCluster nodes) {
        this.nodes = nodes;
    }

    /** With further flags for the nodes' JVMs. */
    public static TestCluster start(Path home, int size, String... jvmFlags) throws IOException {
        // These processes live for seconds, so the optimizing compiler would only take the others' cores.
        List<String> flags = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1"));
        flags.addAll(List.of(jvmFlags));
        LocalCluster nodes = new LocalCluster(home, flags);
        nodes.up(LocalCluster.Options.DEFAULT.port(LocalCluster.freePort()).nodes(size));
        return new TestCluster(nodes);
    }

    public List<LocalNode> nodes() throws IOException {
        return nodes.nodes();
    }

    /** The administrator's. */
    public ClientOptions options() {
        return nodes.clientOptions();
    }

    /** As the administrator. */
    public Cairn connect() throws IOException {
        return connectWith(nodes.credential());
    }

    public Cairn connectAs(Identity user) throws IOException {
        NodeConfig node = NodeConfig.load(nodes.nodes().getFirst().directory());
        Path credential = Files.createTempFile(nodes.home(), "user", "");
        ClusterKey.load(node.keyFile()).issue(user, List.of(node.address())).save(credential);
        return connectWith(credential);
    }

    @Override
    public void close() throws IOException {
        clients.forEach(Cairn::close);
        nodes.down();
    }

    private Cairn connectWith(Path credential) throws IOException {
        clients.add(Cairn.connect(nodes.clientOptions().withCredential(credential)));
        return clients.getLast();
    }
}
