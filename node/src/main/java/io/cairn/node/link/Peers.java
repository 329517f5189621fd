package io.cairn.node.link;

import io.cairn.manager.member.Seats;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Roster;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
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
    private final StateFile<Roster> file;
    private volatile Roster roster;

    /** Where the directory has no roster, starts from the founders, at epoch 0. */
    public Peers(Path directory, List<Node> founders) throws IOException {
        this.file = new StateFile<>(directory.resolve("roster"), Roster.parser());
        this.roster =
                file.read().orElse(Roster.newBuilder().addAllNodes(founders).build());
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

    List<Node> managers() {
        return Seats.holders(roster.getNodesList(), Seats.MANAGER);
    }

    void offer(Roster other) {
        if (other.getEpoch() <= roster.getEpoch()) {
            return;
        }
        boolean changed = !other.getNodesList().equals(roster.getNodesList());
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
            file.write(roster);
        } catch (IOException e) {
            LOG.log(Level.WARNING, () -> "Cannot save the roster; the next change tries again: " + e);
        }
    }

    @Override
    public void close() {
        writer.close();
    }
}
