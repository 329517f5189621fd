package io.cairn.metadata.errand;

import static io.cairn.protocol.wire.ErrorCode.BAD_CHECKSUM;
import static io.cairn.protocol.wire.ErrorCode.EAGAIN;
import static io.cairn.protocol.wire.ErrorCode.NOT_LEADER;
import static io.cairn.protocol.wire.ErrorCode.STALE_MAP;
import static io.cairn.protocol.wire.ErrorCode.UNAUTHENTICATED;
import static io.cairn.protocol.wire.ErrorCode.UNAVAILABLE;
import static io.cairn.protocol.wire.ErrorCode.WAITING;

import io.cairn.consensus.Leadership;
import io.cairn.metadata.capability.Blockage;
import io.cairn.metadata.capability.Obstacle;
import io.cairn.metadata.scope.Books;
import io.cairn.metadata.session.Request;
import io.cairn.metadata.span.Coordinator;
import io.cairn.metadata.span.Detour;
import io.cairn.metadata.span.Hand;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.SlowOperation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Gets a ticket what its last try found missing, and brings it back or answers it. */
final class Detours {
    /** More than the longest path needs. Past either, the caller is told to ask again. */
    private static final int MAX_DETOURS = 4096;

    private static final int MAX_SETBACKS = 32;
    private static final int MAX_AWAY = 16_384;
    private static final long FIRST_PAUSE = Duration.ofMillis(1).toNanos();
    private static final int MAX_DOUBLINGS = 6;

    /** What says nothing about the work, but only about the moment. */
    private static final Set<ErrorCode> PASSING =
            EnumSet.of(WAITING, EAGAIN, UNAVAILABLE, NOT_LEADER, STALE_MAP, BAD_CHECKSUM, UNAUTHENTICATED);

    private final Leadership leadership;
    private final Coordinator coordinator;
    private final Parking parking;
    private final LongSupplier nanoClock;
    private final Consumer<Parking.Ticket> retry;

    /** By number: those that wait for other shards. */
    private final Map<Long, Parking.Ticket> away = new LinkedHashMap<>();

    private boolean over;

    /** @param retry takes a ticket that is back from other shards. One that is parked comes out of the parking. */
    Detours(Leadership leadership, Books books, Parking parking, Consumer<Parking.Ticket> retry) {
        this.leadership = leadership;
        this.coordinator = books.links().coordinator();
        this.parking = parking;
        this.nanoClock = books.nanoClock();
        this.retry = retry;
    }

    /** Returns whether the next try is due at once. */
    boolean take(Parking.Ticket ticket, Detour detour) {
        Hand hand = ticket.hand();
        int detours = hand.detour();
        if (detours > MAX_DETOURS || hand.setbacks() > MAX_SETBACKS || away.size() >= MAX_AWAY) {
            refuse(ticket, away.size() >= MAX_AWAY ? Refusal.overloaded() : Refusal.waiting());
            return false;
        }
        switch (detour) {
            case Detour.Again _ -> {
                return true;
            }
            case Detour.Missing missing -> {
                if (detours == 1 && ticket.job() == null) {
                    return true; // The next try looks first whether the request is for another shard.
                }
                coordinator.fetch(hand, missing, leave(ticket));
            }
            case Detour.Consult consult -> consult(ticket, consult);
            case Detour.Shared shared -> coordinator.unshare(hand, shared, leave(ticket));
            case Detour.Locked locked -> awaitLock(ticket, locked);
        }
        return false;
    }

    /** A recall may need anything to be decided first, so nobody waits for one with locks. */
    void awaitSessions(Parking.Ticket ticket, Blockage blockage) {
        if (ticket.hand().servesHolder()) {
            refuse(ticket, Refusal.waiting());
        } else {
            coordinator.release(ticket.hand());
            park(ticket, blockage.obstacle(), blockage.retryAt());
        }
    }

    /** Starts over, after a longer while each time. */
    void pause(Parking.Ticket ticket) {
        coordinator.release(ticket.hand());
        long delay = FIRST_PAUSE << Math.min(ticket.hand().setbacks(), MAX_DOUBLINGS);
        ticket.hand().setback();
        park(ticket, new Obstacle(0, Obstacle.SHARDS, 0), OptionalLong.of(nanoClock.getAsLong() + delay));
    }

    void refuse(Parking.Ticket ticket, Refusal refusal) {
        refuse(ticket, refusal.answer());
    }

    void refuse(Parking.Ticket ticket, Answer refusal) {
        away.remove(ticket.number());
        coordinator.release(ticket.hand());
        ticket.request().respond().accept(refusal);
    }

    /** Answers all who wait. Their locks go when the participants ask the next leader. */
    void end(Answer notLeader) {
        over = true;
        List<Parking.Ticket> waiting = new ArrayList<>(away.values());
        away.clear();
        parking.wakeAll();
        for (Parking.Ticket ticket = parking.takeWoken(); ticket != null; ticket = parking.takeWoken()) {
            waiting.add(ticket);
        }
        waiting.forEach(ticket -> ticket.request().respond().accept(notLeader));
    }

    private Consumer<@Nullable Failure> leave(Parking.Ticket ticket) {
        away.put(ticket.number(), ticket);
        return failure -> {
            away.remove(ticket.number());
            if (failure == null) {
                retry.accept(ticket);
            } else if (PASSING.contains(failure.getCode())) {
                pause(ticket);
            } else {
                refuse(ticket, Answer.newBuilder().setFailure(failure).build());
            }
        };
    }

    /** Another shard that has locks is sent away, since the answer may need them. It will find the work done. */
    private void consult(Parking.Ticket ticket, Detour.Consult consult) {
        if (ticket.hand().servesHolder()) {
            coordinator.consult(ticket.hand(), consult, _ -> {});
            refuse(ticket, Refusal.waiting());
        } else {
            coordinator.consult(ticket.hand(), consult, leave(ticket));
        }
    }

    private void awaitLock(Parking.Ticket ticket, Detour.Locked locked) {
        boolean mayWait = coordinator.mayWait(ticket.hand(), locked);
        if (!mayWait && ticket.hand().servesHolder()) {
            refuse(ticket, Refusal.waiting());
            return;
        }
        if (!mayWait) {
            coordinator.release(ticket.hand());
        }
        park(ticket, new Obstacle(locked.subject(), Obstacle.SHARDS, 0), OptionalLong.empty());
    }

    private void park(Parking.Ticket ticket, Obstacle obstacle, OptionalLong retryAt) {
        Request request = ticket.request();
        request.span()
                .waitsFor(() -> over
                        ? SlowOperation.getDefaultInstance()
                        : Tracing.describe(leadership.begin(), request.message(), obstacle));
        Refusal refusal = parking.park(ticket, obstacle.inode(), retryAt);
        if (refusal != null) {
            refuse(ticket, refusal);
        }
    }
}
