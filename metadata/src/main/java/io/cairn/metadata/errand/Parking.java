package io.cairn.metadata.errand;

import static java.util.Objects.requireNonNull;

import io.cairn.metadata.capability.Waiters;
import io.cairn.metadata.host.Loop;
import io.cairn.metadata.scope.Job;
import io.cairn.metadata.session.Request;
import io.cairn.metadata.span.Hand;
import io.cairn.metadata.state.Refusal;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The requests that wait for other sessions or shards. Those that are woken come out in the order of their arrival. */
public final class Parking implements Waiters {
    public static final int MAX_PARKED = 16_384;

    /** Less than a client waits for an answer. */
    private static final long LIMIT = Duration.ofMillis(600).toNanos();

    private static final long MAX_BYTES = 32 << 20;

    /**
     * A request, with its place in the order and its time of arrival.
     *
     * @param job what is to be done instead, if the request only stands for background work
     */
    record Ticket(Request request, @Nullable Job job, long number, long arrivedAt, Hand hand) {}

    private record Parked(Ticket ticket, long inode, Loop.Timer timer) {}

    private final Loop loop;
    private final LongSupplier nanoClock;
    private final Runnable onTimer;

    /** By ticket number. */
    private final Map<Long, Parked> parked = new HashMap<>();

    private final Map<Long, Set<Long>> ticketsByInode = new HashMap<>();
    private final NavigableSet<Long> woken = new TreeSet<>();
    private long lastNumber;
    private long bytes;

    /** {@code onTimer} runs when time has woken a request. */
    public Parking(Loop loop, LongSupplier nanoClock, Runnable onTimer) {
        this.loop = loop;
        this.nanoClock = nanoClock;
        this.onTimer = onTimer;
    }

    Ticket ticket(Request request, @Nullable Job job, Hand hand) {
        return new Ticket(request, job, ++lastNumber, nanoClock.getAsLong(), hand);
    }

    /** Keeps the request until the inode is woken or the time has come. Otherwise it gives the answer. */
    @Nullable
    Refusal park(Ticket ticket, long inode, OptionalLong retryAt) {
        long now = nanoClock.getAsLong();
        long left = ticket.arrivedAt() + LIMIT - now;
        if (left <= 0) {
            return Refusal.waiting();
        }
        if (parked.size() >= MAX_PARKED || bytes >= MAX_BYTES) {
            return Refusal.overloaded();
        }
        long delay = retryAt.isPresent() ? Math.clamp(retryAt.getAsLong() - now, 1, left) : left;
        Loop.Timer timer = loop.after(delay, () -> {
            woken.add(ticket.number());
            onTimer.run();
        });
        parked.put(ticket.number(), new Parked(ticket, inode, timer));
        ticketsByInode.computeIfAbsent(inode, _ -> new HashSet<>()).add(ticket.number());
        bytes += ticket.request().message().getSerializedSize();
        return null;
    }

    @Nullable
    Ticket takeWoken() {
        Long number = woken.pollFirst();
        if (number == null) {
            return null;
        }
        Parked taken = requireNonNull(parked.remove(number));
        taken.timer().cancel();
        Set<Long> neighbours = requireNonNull(ticketsByInode.get(taken.inode()));
        neighbours.remove(number);
        if (neighbours.isEmpty()) {
            ticketsByInode.remove(taken.inode());
        }
        bytes -= taken.ticket().request().message().getSerializedSize();
        return taken.ticket();
    }

    @Override
    public boolean anyOn(long inode) {
        return ticketsByInode.containsKey(inode);
    }

    @Override
    public void wake(long inode) {
        Set<Long> tickets = ticketsByInode.get(inode);
        if (tickets != null) {
            woken.addAll(tickets);
        }
    }

    @Override
    public void wakeAll() {
        woken.addAll(parked.keySet());
    }
}
