package io.cairn.node.raft;

import io.cairn.client.cluster.Futures;
import io.cairn.manager.member.Seats;
import io.cairn.node.link.Peers;
import io.cairn.protocol.wire.Seat;
import io.cairn.protocol.wire.SeatReport;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** All of this node's seats. Each has a thread, so they open side by side. */
public final class RaftGroups implements Closeable {
    private final Map<Integer, SeatKeeper> keepers = new ConcurrentHashMap<>();
    private final Premises premises;
    private boolean closed;

    private final List<Integer> found;

    public RaftGroups(Premises premises) throws IOException {
        this.premises = premises;
        this.found = SeatDirectory.shardsIn(premises.directory());
    }

    /** Follows the roster from now on. Call it once other nodes have had their say on that. */
    public void start() {
        premises.peers().onChange(this::reconsider);
        reconsider();
    }

    public List<SeatReport> reports() {
        return keepers.values().stream().map(SeatKeeper::report).toList();
    }

    /** Completes once other members lead all groups. */
    public CompletableFuture<Void> resign() {
        return CompletableFuture.allOf(
                keepers.values().stream().map(SeatKeeper::resign).toArray(CompletableFuture[]::new));
    }

    private synchronized void reconsider() {
        if (!closed) {
            Stream<Integer> held = Peers.find(premises.peers().roster(), premises.name()).stream()
                    .flatMap(self -> self.getSeatsList().stream())
                    .map(Seat::getGroup);
            // This node may still have the files of a seat that it lost while it was away.
            Stream<Integer> former = Stream.concat(Stream.of(Seats.MANAGER), found.stream());
            Stream.concat(held, former).forEach(id -> keepers.computeIfAbsent(id, _ -> new SeatKeeper(id, premises)));
            keepers.values().forEach(SeatKeeper::reconsider);
        }
    }

    @Override
    public void close() throws IOException {
        synchronized (this) {
            closed = true;
        }
        // Side by side, since each takes up to a second.
        try (ExecutorService closers = Executors.newCachedThreadPool()) {
            Futures.await(Futures.all(keepers.values().stream()
                    .map(keeper -> CompletableFuture.runAsync(() -> close(keeper), closers))
                    .toList()));
        }
    }

    private static void close(SeatKeeper keeper) {
        try {
            keeper.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
