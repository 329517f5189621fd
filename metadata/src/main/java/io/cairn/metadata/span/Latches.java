package io.cairn.metadata.span;

import static java.util.Objects.requireNonNull;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.metadata.capability.Waiters;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Intent;
import io.cairn.metadata.stored.Latch;
import io.cairn.metadata.stored.Party;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SequencedSet;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What other shards' coordinators have locked here, and which directories are about to change their shape. */
public final class Latches {
    private static final int MAX_ENDED = 1 << 12;

    /** The locks under one ticket. */
    record Grant(long ticket, Intent intent, long since) {}

    private record Holder(Party party, boolean keepsShape) {}

    final ListingTurns turns;

    private final Waiters waiters;
    private final LongSupplier nanoClock;
    private final Map<Party, Grant> grants = new LinkedHashMap<>();

    /** By table. */
    private final Map<Integer, NavigableMap<Key, Holder>> held = new HashMap<>();

    /** By directory. */
    private final Map<Long, List<Hand>> bars = new HashMap<>();

    /** The latest parties to have ended. A late request of theirs would only hold rows until an inquiry freed them. */
    private final SequencedSet<Party> ended = new LinkedHashSet<>();

    Latches(Waiters waiters, LongSupplier nanoClock) {
        this.turns = new ListingTurns(nanoClock);
        this.waiters = waiters;
        this.nanoClock = nanoClock;
    }

    public boolean isEmpty() {
        return grants.isEmpty();
    }

    void load(Reader reader) {
        for (Row<Intent> row : reader.scan(Tables.INTENTS, Key.EMPTY, null, Integer.MAX_VALUE)) {
            hold(row.key().longAt(0), row.value());
        }
    }

    @Nullable
    Grant of(Party party) {
        return grants.get(party);
    }

    int count() {
        return grants.size();
    }

    List<Grant> olderThan(Duration age) {
        long now = nanoClock.getAsLong();
        return grants.values().stream()
                .filter(grant -> now - grant.since() >= age.toNanos())
                .toList();
    }

    boolean hasEnded(Party party) {
        return ended.contains(party);
    }

    void end(Party party) {
        ended.add(party);
        if (ended.size() > MAX_ENDED) {
            ended.removeFirst();
        }
    }

    void hold(long ticket, Intent intent) {
        grants.put(intent.getParty(), new Grant(ticket, intent, nanoClock.getAsLong()));
        for (Latch latch : intent.getLatchesList()) {
            held.computeIfAbsent(latch.getRow().getTable(), _ -> new TreeMap<>())
                    .merge(
                            Rows.keyOf(latch.getRow()),
                            new Holder(intent.getParty(), latch.getKeepsShape()),
                            (old, next) -> old.keepsShape() ? next : old);
        }
    }

    void release(Intent intent) {
        grants.remove(intent.getParty());
        end(intent.getParty());
        for (Latch latch : intent.getLatchesList()) {
            Key key = Rows.keyOf(latch.getRow());
            requireNonNull(held.get(latch.getRow().getTable())).remove(key);
            waiters.wake(Rows.subjectOf(key));
        }
    }

    /** @param exactly false if it is only to be passed through */
    void requireInode(long number, boolean exactly, @Nullable Party asker) {
        Holder holder = in(Tables.LOCATORS).get(Key.of(number));
        if (holder != null && (exactly || !holder.keepsShape())) {
            requireOwn(holder, number, asker);
        }
    }

    boolean isReshaping(long directory) {
        Holder holder = in(Tables.LOCATORS).get(Key.of(directory));
        return holder != null && !holder.keepsShape();
    }

    void requireRow(Table<?> table, Key key, boolean exactly, @Nullable Party asker) {
        long subject = Rows.subjectOf(key);
        if (Homes.followsInode(table)) {
            requireInode(subject, exactly, asker);
        }
        NavigableMap<Key, Holder> rows = in(table);
        if (!rows.isEmpty() && table.id() != Tables.LOCATORS.id()) {
            requireOwn(rows.get(key), subject, asker);
            requireOwn(rows.get(Key.of(subject)), subject, asker);
        }
    }

    /** For the rows with the prefix that come after one key and up to another. Null stands for no bound. */
    void requireRange(Table<?> table, long prefix, @Nullable Key after, @Nullable Key last, @Nullable Party asker) {
        Key start = Key.of(prefix);
        requireRow(table, start, false, asker);
        for (var row : in(table).tailMap(after == null ? start : after, false).entrySet()) {
            if (!row.getKey().startsWith(start) || (last != null && row.getKey().compareTo(last) > 0)) {
                break;
            }
            if (!row.getValue().party().equals(asker)) {
                turns.take(prefix);
                throw new Detour.Locked(prefix, row.getValue().party());
            }
        }
    }

    void bar(long directory, Hand hand) {
        if (hand.bars.add(directory)) {
            bars.computeIfAbsent(directory, _ -> new ArrayList<>()).add(hand);
        }
    }

    void unbar(Hand hand) {
        for (long directory : hand.bars) {
            List<Hand> hands = requireNonNull(bars.get(directory));
            hands.remove(hand);
            if (hands.isEmpty()) {
                bars.remove(directory);
            }
            waiters.wake(directory);
        }
    }

    void requireUnbarred(long directory, Hand asker) {
        for (Hand hand : bars.getOrDefault(directory, List.of())) {
            if (!hand.equals(asker)) {
                throw new Detour.Locked(directory, requireNonNull(hand.served == null ? hand.party : hand.served));
            }
        }
    }

    private NavigableMap<Key, Holder> in(Table<?> table) {
        return held.getOrDefault(table.id(), Collections.emptyNavigableMap());
    }

    private static void requireOwn(@Nullable Holder holder, long subject, @Nullable Party asker) {
        if (holder != null && !holder.party().equals(asker)) {
            throw new Detour.Locked(subject, holder.party());
        }
    }
}
