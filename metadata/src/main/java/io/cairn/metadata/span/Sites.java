package io.cairn.metadata.span;

import static io.cairn.metadata.stored.Unit.Grip.PEEK;

import io.cairn.consensus.Key;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Unit;
import io.cairn.protocol.map.Births;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** For one try: each shard's stored rows, and where inodes live. */
final class Sites {
    final int self;
    final LocalRows local;
    final Hand hand;
    final Map<Integer, RemoteRows> remote = new TreeMap<>();

    /** How a row that is missing is fetched. */
    Unit.Grip onMiss = PEEK;

    /** The inode that the try has made last, which need not be looked for elsewhere. */
    long newborn;

    private final ShapeCache shapes;

    Sites(Links links, Transaction transaction, Hand hand) {
        this.self = links.self;
        this.local = new LocalRows(links, transaction, hand);
        this.hand = hand;
        this.shapes = links.shapes;
    }

    Transaction at(int shard) {
        return shard == self ? local : remote(shard);
    }

    RemoteRows remote(int shard) {
        return remote.computeIfAbsent(shard, _ -> new RemoteRows(shard, hand, shapes));
    }

    void require(Collection<Want> wants) {
        List<Want> missing = wants.stream()
                .filter(want -> want.shard() != self && !hand.has(want, shapes))
                .distinct()
                .toList();
        if (!missing.isEmpty()) {
            throw new Detour.Missing(missing, List.of());
        }
    }

    boolean owns(long inode) {
        return local.get(Tables.LOCATORS, Key.of(inode)) != null;
    }

    /** The best that is known of another shard's inode, without asking. */
    @Nullable
    Foreign known(long inode) {
        Foreign found = hand.inode(inode, shapes);
        return found == null ? shapes.get(inode) : found;
    }

    /** The one that is known to be kept under this key. */
    @Nullable
    Foreign knownAt(Key place) {
        Foreign copied = knownAt(place, shapes.at(place));
        return copied == null ? knownAt(place, hand.at(place)) : copied;
    }

    /**
     * Where to ask for an inode that is not here. 0 if it does not exist.
     *
     * @param hint the shard that a stub names, or 0
     */
    int leadTo(long inode, int hint) {
        Foreign known = known(inode);
        if (known != null) {
            return known.shard();
        }
        if (inode <= 0 || local.get(Tables.DEPARTED, Key.of(inode)) != null) {
            return 0;
        }
        int first = Births.shardOf(inode);
        if (first == self) {
            Long forward = local.get(Tables.FORWARDS, Key.of(inode));
            return forward == null || hand.leadTo(inode, self) == 0 ? 0 : forward.intValue();
        }
        int lead = hand.leadTo(inode, hint == 0 ? first : hint);
        if (lead == self) {
            throw hand.outdated();
        }
        return lead;
    }

    /** For an inode that is not here. Null if it does not exist. */
    @Nullable
    Foreign find(long inode, int hint) {
        Foreign known = known(inode);
        int lead = known == null ? leadTo(inode, hint) : 0;
        if (lead != 0) {
            throw new Detour.Missing(Want.inode(lead, inode, onMiss).orShape());
        }
        return known;
    }

    /** What must be fetched next to have an inode exactly, with this grip. Null if nothing. */
    @Nullable
    Want wantOf(long inode, int hint, Unit.Grip grip) {
        if (owns(inode)) {
            return null;
        }
        Foreign known = known(inode);
        if (known != null) {
            return known.allows(grip) ? null : Want.inode(known.shard(), inode, grip);
        }
        int lead = leadTo(inode, hint);
        if (lead == 0) {
            return null;
        }
        // An exact lock would be taken even where the inode turns out not to be.
        return grip == PEEK
                ? Want.inode(lead, inode, grip)
                : Want.inode(lead, inode, grip).orShape();
    }

    void requireGrip(Foreign foreign, Unit.Grip grip) {
        if (!foreign.allows(grip)) {
            throw new Detour.Missing(Want.inode(foreign.shard(), foreign.inode().number(), grip));
        }
    }

    private @Nullable Foreign knownAt(Key place, @Nullable Long inode) {
        Foreign known = inode == null ? null : known(inode);
        return known != null && known.inode().place().key().equals(place) ? known : null;
    }
}
