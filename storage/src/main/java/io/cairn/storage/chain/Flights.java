package io.cairn.storage.chain;

import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.Committed;
import io.cairn.protocol.wire.Forward;
import io.cairn.protocol.wire.LogEntry;
import io.cairn.protocol.wire.Synced;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * The head's mutations that not every member has synced. Bytes go down the chain, and each member tells the head how
 * far it has synced, so only the head keeps payloads and sends them again.
 */
final class Flights {
    /** A member that lags is asked by way of the chain. A question that overtook the bytes would have them sent twice. */
    private static final int TICKS_TO_ASK = Timing.DISK_TICKS_TO_REPEAT + 1;

    /** In case nothing gets through to it from the member before. */
    private static final int TICKS_TO_ASK_DIRECTLY = 10 * TICKS_TO_ASK;

    private record Flight(Forward forward, ByteBuf payload, long weight) {
        int storedBytes() {
            LogEntry entry = forward.getEntry();
            return entry.getEffectsCount() == 0 ? 0 : entry.getEffects(0).getLength();
        }

        long sequence() {
            return forward.getEntry().getPosition().getSequence();
        }
    }

    private static final class Progress {
        final long disk;
        long synced;
        /** The sequence that one of the member's reads waits for, or 0. */
        long awaited;

        int stalledTicks;

        Progress(long disk, long synced) {
            this.disk = disk;
            this.synced = synced;
        }
    }

    private final Term term;
    private final Copy copy;
    private final Reads reads;
    private final Runnable onCommit;
    private final Window window;
    private final List<Progress> followers;
    private final Queue<Flight> flights = new ArrayDeque<>();
    private long syncedHere;
    private long announced;

    Flights(Term term, Reads reads, Runnable onCommit) {
        this.term = term;
        this.copy = term.copy;
        this.reads = reads;
        this.onCommit = onCommit;
        this.window = new Window(term.host.sizes);
        this.syncedHere = copy.sequence();
        this.announced = syncedHere;
        this.followers = term.others().stream()
                .map(disk -> new Progress(disk, copy.sequence()))
                .toList();
    }

    boolean admits(long weight) {
        return window.admits(weight);
    }

    /** Sends a mutation on, and then applies it here. The caller keeps the payload. */
    void launch(Forward.Builder mutation, ByteBuf payload) {
        announced = copy.committed;
        Forward forward = mutation.setCommitted(announced).build();
        Flight flight = new Flight(forward, payload.retain(), Window.weight(forward.getEntry()));
        flights.add(flight);
        window.add(flight.weight());
        term.host.bytesInFlight += flight.storedBytes();
        if (!followers.isEmpty()) {
            term.forward(followers.getFirst().disk, forward, payload);
        }
        reads.applied(forward.getEntry());
        long sequence = flight.sequence();
        copy.apply(forward, payload, Copy.Place.HEAD, () -> {
            syncedHere = sequence;
            advance();
        });
    }

    void receive(ChainMessage message) {
        for (Progress follower : followers) {
            if (follower.disk != message.getFrom()) {
                continue;
            }
            if (message.hasSynced()) {
                synced(follower, message.getSynced());
            } else {
                follower.awaited = message.getAwaited();
                wake(follower);
            }
        }
    }

    void tick() {
        boolean news = announced < copy.committed && term.host.every(Timing.DISK_TICKS_TO_REPEAT);
        if (news) {
            announced = copy.committed;
        }
        for (Progress follower : followers) {
            if (follower.synced < copy.sequence() && ++follower.stalledTicks % TICKS_TO_ASK == 0) {
                boolean directly = follower.stalledTicks % TICKS_TO_ASK_DIRECTLY == 0;
                announce(directly ? follower : followers.getFirst(), copy.sequence());
            } else if (news) {
                announce(follower, 0);
            }
        }
    }

    void stop() {
        flights.forEach(this::land);
        flights.clear();
    }

    private void synced(Progress follower, Synced synced) {
        if (synced.getMissing() > 0) {
            for (Flight flight : flights) {
                if (flight.sequence() >= synced.getMissing()) {
                    term.note(Incident.MUTATION_RESENT);
                    term.forward(follower.disk, flight.forward(), flight.payload());
                }
            }
        }
        if (synced.getSequence() > follower.synced) {
            follower.synced = synced.getSequence();
            follower.stalledTicks = 0;
            advance();
        }
    }

    private void advance() {
        long everywhere = syncedHere;
        for (Progress follower : followers) {
            everywhere = Math.min(everywhere, follower.synced);
        }
        if (term.isOver() || everywhere <= copy.committed) {
            return;
        }
        while (!flights.isEmpty() && flights.element().sequence() <= everywhere) {
            land(flights.remove());
        }
        reads.commit(everywhere);
        followers.forEach(this::wake);
        onCommit.run();
    }

    private void land(Flight flight) {
        window.remove(flight.weight());
        term.host.bytesInFlight -= flight.storedBytes();
        flight.payload().release();
    }

    private void wake(Progress follower) {
        if (follower.awaited > 0 && follower.awaited <= copy.committed) {
            follower.awaited = 0;
            announce(follower, 0);
        }
    }

    private void announce(Progress follower, long overdue) {
        term.send(
                follower.disk,
                ChainMessage.newBuilder()
                        .setCommitted(Committed.newBuilder()
                                .setSequence(copy.committed)
                                .setOverdue(overdue)));
    }
}
