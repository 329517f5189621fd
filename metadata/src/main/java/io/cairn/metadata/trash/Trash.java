package io.cairn.metadata.trash;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.TrashRecord;
import io.cairn.protocol.wire.TrashKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;

/** Stores the names in the trash, and knows which go next. A leader may remember lanes that are empty. */
public final class Trash {
    private final Ids ids;
    private final TrashClock clock;
    private final Map<Key, Lane> lanes = new HashMap<>();

    /** They take turns, so one that is stuck holds up no other. */
    private final SequencedSet<Lane> due = new LinkedHashSet<>();

    public Trash(Ids ids, LongSupplier nanoClock) {
        this.ids = ids;
        this.clock = new TrashClock(nanoClock);
    }

    public void load(Reader reader) {
        clock.load(reader);
        List<Row<TrashKey>> first = reader.scan(Tables.TRASH_QUEUES, Key.EMPTY, null, 1);
        while (!first.isEmpty()) {
            Key row = first.getFirst().key();
            Key prefix = Key.of(row.longAt(0), row.longAt(Long.BYTES));
            lanes.put(prefix, new Lane(prefix, 0));
            first = reader.scan(Tables.TRASH_QUEUES, Key.EMPTY, prefix.and(Long.MAX_VALUE), 1);
        }
    }

    /** Called each second. Returns whether it wrote anything. */
    public boolean tick(Transaction transaction) {
        long now = clock.now();

        lanes.values().stream().filter(lane -> lane.isDue(now)).forEach(due::add);
        return !lanes.isEmpty() && clock.storeIfDue(transaction);
    }

    /** Gives the name its version, and the record its expiry. */
    public TrashKey add(Transaction transaction, TrashKey.Builder name, TrashRecord.Builder draft) {
        TrashKey key = name.setVersion(ids.next(transaction)).build();
        TrashRecord record =
                draft.setExpiresAt(clock.now() + draft.getLifetime()).build();
        Lane lane = lanes.computeIfAbsent(Lane.prefixOf(record), prefix -> new Lane(prefix, record.getExpiresAt()));
        clock.storeIfOld(transaction);
        transaction.put(Tables.TRASH, Bins.rowKey(key), record);
        transaction.put(Tables.TRASH_QUEUES, lane.prefix.and(key.getVersion()), key);
        return key;
    }

    public void remove(Transaction transaction, Item item) {
        transaction.delete(Tables.TRASH, Bins.rowKey(item.key()));
        transaction.delete(
                Tables.TRASH_QUEUES, Lane.prefixOf(item.stored()).and(item.key().getVersion()));
    }

    public long secondsLeft(Item item) {
        return Math.clamp(
                item.stored().getExpiresAt() - clock.now(), 0, item.stored().getLifetime());
    }

    public boolean anyDue() {
        return !due.isEmpty();
    }

    /** Call it while {@link #anyDue}. If the work on this lane fails, it is due again in a second. */
    public Key takeDueLane() {
        return due.removeFirst().prefix;
    }

    /** For one that may have more. */
    public void putBack(Key prefix) {
        Lane lane = lanes.get(prefix);
        if (lane != null) {
            due.add(lane);
        }
    }

    /** Some of a lane's items whose time is up. Call it before the transaction removes any. */
    public List<Item> expired(Reader reader, Key prefix, int limit) {
        long now = clock.now();
        Lane lane = lanes.get(prefix);
        if (lane == null) {
            return List.of();
        }
        return oldestOf(reader, lane, limit).stream()
                .takeWhile(item -> now > item.stored().getExpiresAt())
                .toList();
    }

    /** The oldest items of some owners that a filter keeps. Call it before the transaction removes any. */
    public List<Item> oldest(Reader reader, IntPredicate owners, UnaryOperator<List<Item>> filter, int limit) {
        List<Item> oldest = new ArrayList<>();
        for (Lane lane : List.copyOf(lanes.values())) {
            List<Item> page = owners.test(lane.owner()) ? oldestOf(reader, lane, limit) : List.of();
            int enough = oldest.size() + limit;
            while (!page.isEmpty()) {
                oldest.addAll(filter.apply(page));
                page = oldest.size() >= enough
                        ? List.of()
                        : lane.after(reader, page.getLast().key().getVersion(), limit);
            }
        }
        oldest.sort(Comparator.comparingLong(item -> item.key().getVersion()));
        return oldest.subList(0, Math.min(limit, oldest.size()));
    }

    private List<Item> oldestOf(Reader reader, Lane lane, int limit) {
        List<Item> items = lane.oldest(reader, limit);
        if (items.isEmpty()) {
            lanes.remove(lane.prefix);
        }
        return items;
    }
}
