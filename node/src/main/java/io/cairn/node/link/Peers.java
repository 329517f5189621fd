package io.cairn.node.link;

import io.cairn.manager.member.Seats;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.Service;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;

/** The newest roster that this node has seen, which it also keeps on disk. Any thread may read it. */
public final class Peers implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Peers.class.getName());

    private final ExecutorService writer = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("roster").daemon().factory());
    private final AtomicBoolean unsaved = new AtomicBoolean();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    /** Nodes that have said themselves where they are, which the manager may not have been able to record yet. */
    private final Map<String, Node> moved = new ConcurrentHashMap<>();

    private final Node self;
    private final StateFile<Roster> file;
    private volatile Roster roster;
    private volatile Roster saved;

    /** Where the directory has no roster, starts from the founders, at epoch 0. */
    public Peers(Path directory, Node self, List<Node> founders) throws IOException {
        this.self = self;
        this.file = fileIn(directory);
        this.roster =
                file.read().orElse(Roster.newBuilder().addAllNodes(founders).build());
        this.saved = roster;
    }

    /** Overwrites the roster of a node that is stopped. */
    public static void replace(Path directory, Roster roster) throws IOException {
        fileIn(directory).write(roster);
    }

    private static StateFile<Roster> fileIn(Path directory) {
        return new StateFile<>(directory.resolve("roster"), Roster.parser());
    }

    public Roster roster() {
        return roster;
    }

    public static Optional<Node> find(Roster roster, String name) {
        return roster.getNodesList().stream()
                .filter(node -> node.getName().equals(name))
                .findAny();
    }

    /** The listener runs, on the node's loop, whenever an entry changes. */
    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    /** The roster's epoch if its revocations are on disk, or else 0. */
    long revocationsEpoch() {
        return saved.getRevokedList().equals(roster.getRevokedList()) ? roster.getEpoch() : 0;
    }

    public Optional<Endpoint> endpoint(String name, Service service, long unit) {
        return locate(name).map(peer -> Endpoint.of(peer, service, unit));
    }

    /** Where to send a node what is replicated to it. */
    public Optional<Endpoint> replicationEndpoint(String name, Service service, long unit) {
        return locate(name).map(peer -> Endpoint.between(self, peer, service, unit));
    }

    /** The manager's members, with the addresses that they have now. */
    List<Node> managers() {
        return Seats.holders(roster.getNodesList(), Seats.MANAGER).stream()
                .map(this::located)
                .toList();
    }

    /** A node's entry, with the addresses that it has now. */
    Optional<Node> locate(String name) {
        return find(roster, name).map(this::located);
    }

    /** Uses these addresses for the node until the roster has a new incarnation of it. */
    void redirect(Node node) {
        moved.put(node.getName(), node);
    }

    private Node located(Node entry) {
        Node news = entry.getName().equals(self.getName()) ? self : moved.get(entry.getName());
        return news == null
                ? entry
                : entry.toBuilder()
                        .setHost(news.getHost())
                        .setPort(news.getPort())
                        .setReplicationHost(news.getReplicationHost())
                        .setReplicationPort(news.getReplicationPort())
                        .build();
    }

    private static long incarnationOf(String name, Roster roster) {
        return find(roster, name).map(Node::getIncarnation).orElse(0L);
    }

    void offer(Roster other) {
        if (other.getEpoch() <= roster.getEpoch()) {
            return;
        }
        boolean changed = !other.getNodesList().equals(roster.getNodesList())
                || other.getShards() != roster.getShards()
                || !other.getRebuildingList().equals(roster.getRebuildingList())
                || !other.getRevokedList().equals(saved.getRevokedList());
        moved.keySet().removeIf(name -> incarnationOf(name, other) != incarnationOf(name, roster));
        roster = other;
        if (changed) {
            if (!unsaved.getAndSet(true)) {
                writer.execute(this::save);
            }
            listeners.forEach(Runnable::run);
        }
    }

    private void save() {
        unsaved.set(false);
        try {
            Roster newest = roster;
            file.write(newest);
            saved = newest;
        } catch (IOException e) {
            LOG.log(Level.WARNING, () -> "Cannot save the roster; the next change tries again: " + e);
        }
    }

    @Override
    public void close() {
        writer.close();
    }
}
