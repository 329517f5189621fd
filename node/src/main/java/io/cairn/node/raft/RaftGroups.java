package io.cairn.node.raft;

import io.cairn.protocol.wire.Seat;
import io.cairn.protocol.wire.SeatReport;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** All of this node's seats. Each has a thread, so they open side by side. */
public final class RaftGroups implements Closeable {
    private final Map<Integer, SeatKeeper> keepers = new ConcurrentHashMap<>();
    private final Premises premises;
    private boolean closed;

    public RaftGroups(Premises premises) {
        this.premises = premises;
    }

    /** Follows the roster from now on. Call it once other nodes have had their say on that. */
    public void start() {
        premises.peers().onChange(this::reconsider);
        reconsider();
    }

    public List<SeatReport> reports() {
        return keepers.values().stream().map(SeatKeeper::report).toList();
    }

    private synchronized void reconsider() {
        if (!closed) {
            // Every group, since this node may still have the files of a seat that it lost while it was away.
            premises.peers().roster().getNodesList().stream()
                    .flatMap(node -> node.getSeatsList().stream())
                    .map(Seat::getGroup)
                    .distinct()
                    .forEach(id -> keepers.computeIfAbsent(id, _ -> new SeatKeeper(id, premises))
                            .reconsider());
        }
    }

    @Override
    public void close() throws IOException {
        synchronized (this) {
            closed = true;
        }
        for (SeatKeeper keeper : keepers.values()) {
            keeper.close();
        }
    }
}
