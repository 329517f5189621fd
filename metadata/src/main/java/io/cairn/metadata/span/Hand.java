package io.cairn.metadata.span;

import static io.cairn.metadata.stored.Unit.Grip.LOCK;
import static io.cairn.metadata.stored.Unit.Grip.PEEK;
import static io.cairn.metadata.stored.Unit.Grip.RESHAPE;

import io.cairn.consensus.Key;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Fetched;
import io.cairn.metadata.stored.Party;
import io.cairn.metadata.stored.Unit;
import io.cairn.protocol.wire.MetadataReply;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one piece of work has of other shards, from one of its tries to the next. */
public final class Hand {
    /** No inode outruns so many fetches. Shards that keep pointing at each other have lost it. */
    private static final int MAX_CHASES = 16;

    /** A row or a page, or the lock of an inode. */
    record Held(Fetched fetched, long askedAt) {}

    /** By shard: those that may have locks of the present attempt, with their tickets, or 0 until they have said. */
    final Map<Integer, Long> tickets = new HashMap<>();

    /** The shard's own directories of which nobody gets a copy meanwhile. */
    final Set<Long> bars = new HashSet<>();

    /** The split directories that are read with their deltas. */
    final Set<Long> gathered = new HashSet<>();

    final Map<Call, MetadataReply> answers = new HashMap<>();

    /** As the answers, but they outlast a release. */
    final Map<Call, MetadataReply> findings = new HashMap<>();

    /** By inode: where to ask next, or 0 if it does not exist. */
    private final Map<Long, Integer> leads = new HashMap<>();

    /** By inode: how many shards have said that it is not theirs. */
    private final Map<Long, Integer> chases = new HashMap<>();

    /** The inodes that were gone before any of the peeks was taken. */
    private final Set<Long> longGone = new HashSet<>();

    private final Map<Want, Held> units = new HashMap<>();
    private final Map<Long, Foreign> inodes = new HashMap<>();
    private final Map<Key, Long> byPlace = new HashMap<>();

    /** Null until the work first meets another shard's. */
    @Nullable
    Party party;

    /** The coordinator whose request this is. */
    @Nullable
    Party served;

    /** Whether that has locks somewhere. */
    boolean servesHolder;

    /** Whether it gets copies of directories that a mount owns, which no other work may then use. */
    boolean passesOwned;

    /** Whether the last that it has fetched was a copy, which all work can use. */
    boolean tookCopy;

    /** Whether it has waited for another's fetch in vain. */
    boolean fetchesAlone;

    private int detours;
    private int setbacks;

    /** Counts a try that was dropped, and gives how many have been. */
    public int detour() {
        return ++detours;
    }

    public boolean hasDetoured() {
        return detours > 0;
    }

    public boolean isUnused() {
        return detours == 0 && setbacks == 0 && party == null && served == null && !servesHolder && !passesOwned;
    }

    /** Counts a fetch that failed or was outdated. */
    public void setback() {
        setbacks++;
    }

    public int setbacks() {
        return setbacks;
    }

    /** Whether it is asked by a coordinator that others may be waiting for. */
    public boolean servesHolder() {
        return servesHolder;
    }

    boolean isHolding() {
        return servesHolder || !tickets.isEmpty() || !bars.isEmpty();
    }

    @Nullable
    Held unit(Want want, ShapeCache shapes) {
        Held held = units.isEmpty() ? null : units.get(want.address());
        return held == null || (held.fetched().getGrip() == PEEK && !shapes.isUnchanged(want.subject(), held.askedAt()))
                ? null
                : held;
    }

    boolean has(Want want, ShapeCache shapes) {
        Held held = unit(want, shapes);
        return held != null && held.fetched().getGrip().compareTo(want.unit().getGrip()) >= 0;
    }

    @Nullable
    Foreign inode(long number, ShapeCache shapes) {
        Foreign found = inodes.get(number);
        return found == null || (!found.allows(LOCK) && !shapes.isUnchanged(number, found.askedAt())) ? null : found;
    }

    @Nullable
    Long at(Key place) {
        return byPlace.get(place);
    }

    /** Where to ask for an inode, or 0 if it does not exist. {@code first} is the guess until a shard has said. */
    int leadTo(long inode, int first) {
        return longGone.contains(inode) || chases.getOrDefault(inode, 0) > MAX_CHASES
                ? 0
                : leads.getOrDefault(inode, first);
    }

    /** Ends the try if a peek may have led to this inode before it went, which would look like damage. */
    void foundGone(long inode) {
        if (units.values().stream()
                        .anyMatch(held -> held.fetched().getGrip() == PEEK
                                && held.fetched().getRowsCount() > 0)
                && longGone.add(inode)) {
            throw outdated();
        }
    }

    boolean isReshaping() {
        return inodes.values().stream().anyMatch(found -> found.allows(RESHAPE));
    }

    /** Takes a shard's reply, which may be for only the first of the wants. */
    void take(List<Want> wants, List<Fetched> reply, long askedAt, ShapeCache shapes) {
        Set<Long> locked = new HashSet<>();
        for (int i = 0; i < reply.size(); i++) {
            if (reply.get(i).getGrip() != PEEK) {
                locked.add(wants.get(i).subject());
                reply.get(i).getRowsList().stream()
                        .filter(row -> row.getRow().getTable() == Tables.ENTRIES.id())
                        .forEach(row -> locked.add(Rows.inodeIn(row).number()));
            }
        }
        // What was peeked before its lock may have changed in between.
        if (!locked.isEmpty()) {
            int shard = wants.getFirst().shard();
            units.entrySet()
                    .removeIf(unit -> unit.getKey().shard() == shard
                            && unit.getValue().fetched().getGrip() == PEEK
                            && locked.contains(unit.getKey().subject()));
        }
        for (int i = 0; i < reply.size(); i++) {
            take(wants.get(i), reply.get(i), askedAt, shapes);
        }
    }

    /** Ends the try, since its peeks were taken at times that do not fit together. */
    Detour outdated() {
        setback();
        units.values().removeIf(held -> held.fetched().getGrip() == PEEK);
        inodes.values().removeIf(found -> !found.allows(LOCK));
        leads.clear();
        return new Detour.Again();
    }

    void clear() {
        tickets.clear();
        bars.clear();
        gathered.clear();
        answers.clear();
        leads.clear();
        chases.clear();
        longGone.clear();
        units.clear();
        inodes.clear();
        byPlace.clear();
    }

    private void take(Want want, Fetched fetched, long askedAt, ShapeCache shapes) {
        Unit unit = want.unit();
        if (fetched.hasDirectory()) {
            take(Want.inode(want.shard(), want.subject(), LOCK), fetched.getDirectory(), askedAt, shapes);
        }
        tookCopy = fetched.getIsShape();
        if (!(unit.hasInode() && fetched.getIsShape())) {
            note(want, new Held(fetched, askedAt));
        }
        if (unit.hasInode() && fetched.getRowsCount() == 0) {
            leads.put(unit.getInode(), fetched.getElsewhere());
            chases.merge(unit.getInode(), 1, Integer::sum);
            inodes.computeIfPresent(unit.getInode(), (_, found) -> found.shard() == want.shard() ? null : found);
        } else if (fetched.getRowsCount() > 0
                && (unit.hasInode() || unit.getRow().getTable() == Tables.ENTRIES.id())) {
            takeEntry(want.shard(), fetched, askedAt, shapes);
        }
    }

    private void takeEntry(int shard, Fetched fetched, long askedAt, ShapeCache shapes) {
        Inode inode = Rows.inodeIn(fetched.getRows(0));
        if (!inode.stored().hasAttributes()) {
            return;
        }
        leads.put(inode.number(), shard);
        if (fetched.getIsShape()) {
            keep(new Foreign(shard, inode, Foreign.Basis.COPY, askedAt), shapes);
            return;
        }
        note(Want.inode(shard, inode.number(), PEEK), new Held(fetched, askedAt));
        inodes.merge(
                inode.number(),
                new Foreign(shard, inode, Foreign.Basis.of(fetched.getGrip()), askedAt),
                (old, next) -> old.basis().compareTo(next.basis()) > 0 ? old : next);
        byPlace.put(inode.place().key(), inode.number());
    }

    private void keep(Foreign copy, ShapeCache shapes) {
        if (passesOwned) {
            inodes.merge(copy.inode().number(), copy, (old, next) -> old.allows(LOCK) ? old : next);
            byPlace.put(copy.inode().place().key(), copy.inode().number());
        } else {
            shapes.keep(copy);
        }
    }

    private void note(Want want, Held held) {
        units.merge(
                want.address(),
                held,
                (old, next) -> old.fetched().getGrip().compareTo(next.fetched().getGrip()) > 0 ? old : next);
    }
}
