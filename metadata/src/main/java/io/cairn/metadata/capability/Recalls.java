package io.cairn.metadata.capability;

import static io.cairn.protocol.wire.Claim.CLAIM_BUFFER;
import static io.cairn.protocol.wire.Interest.INTEREST_CACHE;

import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.Recall;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SequencedSet;

/** What one session has been asked to give up and still has, and which of that it may be told. */
final class Recalls {
    private static final int MAX_AT_ONCE = 4096;

    /** A recall may be lost with its reply, so one that is still needed is sent again. */
    private static final long REPEAT = Duration.ofMillis(250).toNanos();

    /** After so long, whoever needed a recall has gone away. The next to need it gives the session its full time. */
    private static final long LAPSE = Duration.ofSeconds(3).toNanos();

    /** {@code INTEREST_CACHE} and {@code CLAIM_BUFFER} ask for nothing. */
    private record Demand(Interest interest, Claim claim, long serial, long issuedAt, long since) {
        Recall toWire(long inode) {
            Recall.Builder recall =
                    Recall.newBuilder().setInode(inode).setSerial(serial).setInterest(interest);
            return (claim == CLAIM_BUFFER ? recall.setKeepBuffer(true) : recall.setClaim(claim)).build();
        }
    }

    /** By inode, in the order of their serials. */
    private final SequencedMap<Long, Demand> demands = new LinkedHashMap<>();

    /** The serials of grants whose replies have not left yet, in order. */
    private final SequencedSet<Long> unsent = new LinkedHashSet<>();

    private final Runnable onNews;
    private long serial;

    Recalls(Runnable onNews) {
        this.onNews = onNews;
    }

    /** Returns since when the session has been asked about this inode. */
    long ask(long inode, Interest interest, Claim claim, long now) {
        Demand last = demands.get(inode);
        Demand next = last == null
                ? new Demand(interest, claim, serial + 1, now, now)
                : new Demand(
                        lesser(interest, last.interest()),
                        lesser(claim, last.claim()),
                        serial + 1,
                        now,
                        now - last.issuedAt() >= LAPSE ? now : last.since());
        if (last == null
                || next.interest() != last.interest()
                || next.claim() != last.claim()
                || now - last.issuedAt() >= REPEAT) {
            serial++;
            demands.putLast(inode, next);
            onNews.run();
        }
        return next.since();
    }

    boolean isAsked(long inode) {
        return demands.containsKey(inode);
    }

    boolean isAskedForInterest(long inode) {
        Demand demand = demands.get(inode);
        return demand != null && demand.interest() != INTEREST_CACHE;
    }

    void interestLowered(long inode, Interest level) {
        Demand demand = demands.get(inode);
        if (demand != null && lesser(level, demand.interest()) == level) {
            narrow(inode, demand, INTEREST_CACHE, demand.claim());
        }
    }

    /** If the new claim is in the way too, whoever waits will ask again. */
    void claimChanged(long inode) {
        Demand demand = demands.get(inode);
        if (demand != null) {
            narrow(inode, demand, demand.interest(), CLAIM_BUFFER);
        }
    }

    /** Numbers a grant. Later recalls are held back until it is {@linkplain #sent sent}. */
    long granting() {
        unsent.add(++serial);
        return serial;
    }

    void sent(long grant) {
        unsent.remove(grant);
        if (!demands.isEmpty()) {
            onNews.run();
        }
    }

    List<Recall> after(long heard) {
        long heldFrom = unsent.isEmpty() ? Long.MAX_VALUE : unsent.getFirst();
        List<Map.Entry<Long, Demand>> newestFirst = demands.reversed().entrySet().stream()
                .takeWhile(entry -> entry.getValue().serial() > heard)
                .filter(entry -> entry.getValue().serial() < heldFrom)
                .toList();
        return newestFirst.reversed().stream()
                .limit(MAX_AT_ONCE)
                .map(entry -> entry.getValue().toWire(entry.getKey()))
                .toList();
    }

    private void narrow(long inode, Demand demand, Interest interest, Claim claim) {
        if (interest == INTEREST_CACHE && claim == CLAIM_BUFFER) {
            demands.remove(inode);
        } else {
            demands.put(inode, new Demand(interest, claim, demand.serial(), demand.issuedAt(), demand.since()));
        }
    }

    private static <T extends Comparable<T>> T lesser(T first, T second) {
        return first.compareTo(second) <= 0 ? first : second;
    }
}
