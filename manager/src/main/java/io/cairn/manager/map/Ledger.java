package io.cairn.manager.map;

import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Transaction;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.DiskWitness;
import io.cairn.protocol.wire.MapUpdate;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The manager's durable state under one leadership. Changes gather in a draft, each draft builds on those still in
 * flight, and an epoch reaches the feed only once it is committed.
 */
public final class Ledger {
    private final Map<Long, DiskWitness> unsavedWitnesses = new HashMap<>();
    private final Leadership leadership;
    private final MapFeed feed;
    private final Runnable onEpoch;
    private Draft draft;

    /** Brings the feed up to what earlier leaders committed. {@code onEpoch} runs as each later one commits. */
    public Ledger(Leadership leadership, MapFeed feed, Runnable onEpoch) {
        this.leadership = leadership;
        this.feed = feed;
        this.onEpoch = onEpoch;
        MapUpdate stored = MapTables.read(leadership.begin());
        this.draft = new Draft(ClusterMap.EMPTY.with(stored));
        feed.apply(stored);
    }

    /** The next epoch, which nobody outside the manager may see yet. It is good until the next {@link #commit}. */
    public Draft draft() {
        return draft;
    }

    public ClusterMap committed() {
        return feed.map();
    }

    /** All zeros for a disk that has never been up. */
    public DiskWitness witnessOf(long disk) {
        DiskWitness witness = unsavedWitnesses.get(disk);
        if (witness == null) {
            witness = leadership.begin().get(MapTables.WITNESSES, Key.of(disk));
        }
        return witness == null ? DiskWitness.getDefaultInstance() : witness;
    }

    /** Committed with the draft, but it takes no epoch of its own. */
    public void witness(long disk, DiskWitness witness) {
        unsavedWitnesses.put(disk, witness);
    }

    /** Replicates what has changed, if anything has, and starts the next draft. */
    public void commit() {
        if (!draft.isChanged() && unsavedWitnesses.isEmpty()) {
            return;
        }
        Transaction transaction = leadership.begin();
        unsavedWitnesses.forEach((disk, witness) -> transaction.put(MapTables.WITNESSES, Key.of(disk), witness));
        unsavedWitnesses.clear();
        if (!draft.isChanged()) {
            leadership.commit(transaction, _ -> {});
            return;
        }
        MapUpdate update = draft.update();
        MapTables.write(transaction, update, draft.map().managers());
        draft = new Draft(draft.map());
        leadership.commit(transaction, outcome -> {
            if (outcome == Outcome.COMMITTED) {
                feed.apply(update);
                onEpoch.run();
            }
        });
    }

    /** Calls back once every epoch in flight is committed, and this member is known to have led since the call. */
    public void confirm(Consumer<Outcome> callback) {
        Transaction transaction = leadership.begin();
        MapTables.readEpoch(transaction);
        leadership.commit(transaction, callback);
    }
}
