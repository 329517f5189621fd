package io.cairn.system;

import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.Cairn;
import io.cairn.client.ClientOptions;
import io.cairn.node.NodeConfig;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.wire.Identity;
import io.cairn.system.moves.ForcedMoves;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Real node processes on free ports, and the clients that a test has connected to them. */
public final class TestCluster implements AutoCloseable {
    private final LocalCluster nodes;
    private final List<Cairn> clients = new ArrayList<>();
    private ForcedMoves moves;

    private TestCluster(LocalCluster nodes) {
        this.nodes = nodes;
    }

    /** With further flags for the nodes' JVMs. */
    public static TestCluster start(Path home, int size, String... jvmFlags) throws IOException {
        List<String> flags = Jvms.nodeFlags();
        flags.addAll(List.of(jvmFlags));
        LocalCluster nodes = new LocalCluster(home, flags);
        nodes.up(LocalCluster.Options.DEFAULT.port(LocalCluster.freePort()).nodes(size));
        TestCluster cluster = new TestCluster(nodes);
        if (ForcedMoves.areWanted()) {
            cluster.moves = ForcedMoves.start(nodes.clientOptions(), Long.getLong("cairn.seed", 1));
        }
        return cluster;
    }

    public List<LocalNode> nodes() throws IOException {
        return nodes.nodes();
    }

    /** Ends forced moves, if there are any, and fails unless they had an effect. */
    public void finishMoves() {
        if (moves != null) {
            System.out.println(moves.finish());
            moves = null;
        }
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
        return connectWith(issue(user));
    }

    /** Writes a credential file. */
    public Path issue(Identity user) throws IOException {
        NodeConfig node = NodeConfig.load(nodes.nodes().getFirst().directory());
        Path credential = Files.createTempFile(nodes.home(), "user", "");
        ClusterKey.load(node.keyFile()).issue(user, List.of(node.address())).save(credential);
        return credential;
    }

    @Override
    public void close() throws IOException {
        try (ForcedMoves _ = moves) {
            clients.forEach(Cairn::close);
        } finally {
            nodes.down();
        }
    }

    private Cairn connectWith(Path credential) throws IOException {
        clients.add(Cairn.connect(nodes.clientOptions().withCredential(credential)));
        return clients.getLast();
    }
}
