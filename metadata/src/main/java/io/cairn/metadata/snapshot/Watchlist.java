package io.cairn.metadata.snapshot;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Clear;
import io.cairn.metadata.stored.Cloned;
import io.cairn.metadata.stored.Unnamed;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.ErrorCode;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The snapshots over several shards that may still be unfilled in any of them, as one leader knows them. */
public final class Watchlist {
    /** A shard calls itself busy for so long after its work, so that one round of questions misses no handover. */
    public static final long LINGER = Duration.ofMillis(500).toNanos();

    private static final int PAGE = 1024;
    private static final int MAX_CLEARED = 1 << 16;

    /** A tree in which nothing may change, since a snapshot is about to be cut or placed. */
    public record Hold(long top, long snapshot, CompletableFuture<Void> released) {}

    private final LongSupplier nanoClock;

    /** By snapshot: when this shard last had work for it. */
    private final Map<Long, Long> busyAt = new LinkedHashMap<>();

    /** By snapshot: how many shards took part in its cut. */
    private final Map<Long, Integer> shards = new HashMap<>();

    /** The snapshots that are filled everywhere, and have rows left to delete. */
    private final Set<Long> ended = new LinkedHashSet<>();

    /** The names and inodes of other shards that every snapshot has taken. That holds until the next cut. */
    private final Set<Clear> cleared = new HashSet<>();

    private long cuts;
    private @Nullable Hold hold;
    private boolean unnamed;

    Watchlist(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    void load(Reader reader) {
        for (Row<Long> row : reader.scan(Tables.WATCHED, Key.EMPTY, null, Integer.MAX_VALUE)) {
            if (row.value() == 0) {
                ended.add(row.key().longAt(0));
            } else {
                begin(row.key().longAt(0), row.value().intValue());
            }
        }
        Unnamed waiting = reader.get(Tables.UNNAMED, Key.EMPTY);
        if (waiting != null) {
            hold(waiting.getSource(), waiting.getTop().getAttributes().getInode());
            unnamed = true;
        }
    }

    public boolean isEmpty() {
        return busyAt.isEmpty();
    }

    public List<Long> snapshots() {
        return List.copyOf(busyAt.keySet());
    }

    public boolean has(long snapshot) {
        return busyAt.containsKey(snapshot);
    }

    /** Voids the clearances that this shard has, and those that are on their way. */
    public void watch(SpanningTransaction span, long snapshot, int shardCount) throws Refusal {
        Key origin = Key.of(Births.shardOf(snapshot));
        long last = requireNonNullElse(span.local().get(Tables.LAST_CUTS, origin), 0L);
        if (snapshot <= last && !has(snapshot)) {
            throw Refusal.of(ErrorCode.ESTALE, "the snapshot's cut is over");
        }
        span.local().put(Tables.LAST_CUTS, origin, Math.max(last, snapshot));
        span.local().put(Tables.WATCHED, Key.of(snapshot), (long) shardCount);
        span.onSealed(() -> begin(snapshot, shardCount));
    }

    /** For snapshots that no shard has any work left for. */
    public void end(SpanningTransaction span, Set<Long> snapshots) {
        snapshots.forEach(snapshot -> span.local().put(Tables.WATCHED, Key.of(snapshot), 0L));
        span.onSealed(() -> {
            busyAt.keySet().removeAll(snapshots);
            shards.keySet().removeAll(snapshots);
            ended.addAll(snapshots);
            cleared.clear();
        });
    }

    public boolean anyEnded() {
        return !ended.isEmpty();
    }

    /** Deletes some of what an ended snapshot has left. */
    public void sweep(SpanningTransaction span) {
        long snapshot = ended.iterator().next();
        Transaction local = span.local();
        List<Row<Cloned>> rows = local.scan(Tables.CLONED, Key.of(snapshot), null, PAGE);
        rows.forEach(row -> local.delete(Tables.CLONED, row.key()));
        if (rows.size() < PAGE) {
            local.delete(Tables.WATCHED, Key.of(snapshot));
            span.onSealed(() -> ended.remove(snapshot));
        }
    }

    public @Nullable Hold hold() {
        return hold;
    }

    public void hold(long top, long snapshot) {
        hold = new Hold(top, snapshot, new CompletableFuture<>());
    }

    public boolean holds(long snapshot) {
        return hold != null && hold.snapshot() == snapshot;
    }

    /** The hold is on record now, and lasts until the snapshot has its name. */
    public void keepUntilNamed() {
        unnamed = true;
    }

    public boolean holdsUnnamed() {
        return unnamed;
    }

    /** It may be called as a try is sealed, so whoever waits for it must go on by way of the loop. */
    public void release(long snapshot) {
        Hold ended = hold;
        if (ended != null && ended.snapshot() == snapshot) {
            hold = null;
            unnamed = false;
            worked(snapshot);
            ended.released().complete(null);
        }
    }

    /** A shard that was added after a cut does not know of it. */
    boolean isKnownTo(int shard) {
        return shards.values().stream().allMatch(count -> shard <= count);
    }

    void worked(long snapshot) {
        busyAt.replace(snapshot, nanoClock.getAsLong());
    }

    boolean wasBusy(long snapshot) {
        return holds(snapshot) || nanoClock.getAsLong() - requireNonNull(busyAt.get(snapshot)) < LINGER;
    }

    long cuts() {
        return cuts;
    }

    boolean isCleared(Clear clear) {
        return cleared.contains(clear);
    }

    void noteCleared(Clear clear) {
        if (cleared.size() == MAX_CLEARED) {
            cleared.clear();
        }
        cleared.add(clear);
    }

    private void begin(long snapshot, int shardCount) {
        busyAt.put(snapshot, nanoClock.getAsLong());
        shards.put(snapshot, shardCount);
        cleared.clear();
        cuts++;
    }
}
