package io.cairn.system;

import io.cairn.cli.local.LocalCluster;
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

    public static TestCluster start(Path home, int size) throws IOException {
        return start(new LocalCluster(home), size);
    }

    public static TestCluster start(LocalCluster nodes, int size) throws IOException {
        nodes.up(LocalCluster.Options.DEFAULT.port(LocalCluster.freePort()).nodes(size));
        return new TestCluster(nodes);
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
