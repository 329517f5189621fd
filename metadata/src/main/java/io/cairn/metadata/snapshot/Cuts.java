package io.cairn.metadata.snapshot;

import static io.cairn.protocol.wire.Claim.CLAIM_NONE;

import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.metadata.capability.Claims;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.capability.Holdings;
import io.cairn.metadata.capability.Leases;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Paging;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.Rest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings a tree to rest for a snapshot. While its claims are being recalled no new ones are given there, or busy
 * writers could starve the snapshot.
 */
public final class Cuts {
    /** Outlasts a {@code WAITING} and its retry. */
    private static final long PAUSE = Duration.ofSeconds(1).toNanos();

    private final Leases leases;
    private final LongSupplier nanoClock;
    private final Doors doors;
    /** By the top of each tree that is paused: when that ends, unless its snapshot asks again. */
    private final Map<Long, Long> paused = new HashMap<>();

    public Cuts(Leases leases, LongSupplier nanoClock) {
        this.leases = leases;
        this.nanoClock = nanoClock;
        this.doors = new Doors(nanoClock);
    }

    public Doors doors() {
        return doors;
    }

    /** Ends the try unless nothing in the tree is claimed, being truncated or waiting for its recovery. */
    public void requireAtRest(Reader reader, Guard guard, Inode top) throws Refusal {
        List<Inode> busy = busyWithin(reader, top.number());
        // Waiting for a lost writer takes many seconds, and the others write on meanwhile.
        List<Inode> stuck = busy.stream().filter(this::hasLostWriter).toList();
        if (busy.isEmpty() || !stuck.isEmpty()) {
            paused.remove(top.number());
            guard.wakeOnSettling(top.number());
        } else {
            paused.put(top.number(), nanoClock.getAsLong() + PAUSE);
        }
        guard.requireDrained(stuck.isEmpty() ? busy : stuck);
    }

    /** This shard's part in bringing a tree to rest in all of them. The pause outlasts the call, for the others' sake. */
    public void rest(Reader reader, Guard guard, Rest request) throws Refusal {
        List<Inode> busy = busyWithin(reader, request.getTop());
        List<Inode> stuck = busy.stream().filter(this::hasLostWriter).toList();
        if (request.getPause() && stuck.isEmpty()) {
            paused.values().removeIf(end -> nanoClock.getAsLong() - end >= 0);
            paused.put(request.getTop(), nanoClock.getAsLong() + PAUSE);
            guard.requireDrained(busy);
        } else {
            paused.remove(request.getTop());
            guard.requireDrained(stuck);
        }
    }

    /** Ends the pause of a tree that is held by now. Returns whether it is at rest. */
    public boolean resume(Reader reader, Guard guard, long top) throws Refusal {
        boolean isAtRest = busyWithin(reader, top).isEmpty();
        paused.remove(top);
        guard.wakeOnSettling(top);
        return isAtRest;
    }

    public boolean isPaused(Reader reader, Inode inode) {
        return pauseOf(reader, inode) != null;
    }

    /** Ends the try if the session would begin to write in a paused tree. One that holds a claim there may finish. */
    public void requireUnpaused(Reader reader, Guard guard, Inode file, long session) throws Refusal {
        Map.Entry<Long, Long> pause = pauseOf(reader, file);
        if (pause != null && Claims.of(file, session) == CLAIM_NONE && !buffersDirectoryOf(reader, file, session)) {
            guard.waitOn(pause.getKey(), pause.getValue());
        }
    }

    private Map.@Nullable Entry<Long, Long> pauseOf(Reader reader, Inode inode) {
        if (paused.isEmpty()) {
            return null;
        }
        paused.values().removeIf(end -> nanoClock.getAsLong() - end >= 0);
        Lineage lineage = new Lineage(reader);
        return paused.entrySet().stream()
                .filter(pause -> lineage.isWithin(inode, pause.getKey()))
                .findAny()
                .orElse(null);
    }

    private static boolean buffersDirectoryOf(Reader reader, Inode file, long session) throws Refusal {
        Inode directory = new Tree(reader).find(file.place().directory());
        return directory != null && Claims.of(directory, session) != CLAIM_NONE;
    }

    private boolean hasLostWriter(Inode inode) {
        return inode.isAbandoned() || inode.claims().stream().anyMatch(held -> !leases.isRunning(held.getSession()));
    }

    /** It starts from what is busy in the shard, since the tree may be of any size. */
    private static List<Inode> busyWithin(Reader reader, long top) throws Refusal {
        Set<Long> numbers = new LinkedHashSet<>();
        keys(reader, Tables.HELD)
                .map(Holdings::of)
                .filter(Holdings.Holding::isClaim)
                .forEach(claim -> numbers.add(claim.inode()));
        keys(reader, Tables.TRUNCATES).forEach(key -> numbers.add(key.longAt(0)));
        keys(reader, Tables.RECOVERIES).forEach(key -> numbers.add(key.longAt(0)));
        Tree tree = new Tree(reader);
        Lineage lineage = new Lineage(reader);
        List<Inode> busy = new ArrayList<>();
        for (long number : numbers) {
            Inode inode = tree.find(number);
            if (inode != null && lineage.isWithin(inode, top)) {
                busy.add(inode);
            }
        }
        return busy;
    }

    private static Stream<Key> keys(Reader reader, Table<Empty> table) {
        return Paging.all(reader, table, Key.EMPTY).map(Row::key);
    }
}
