package io.cairn.metadata.tree;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.access.Slot;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.snapshot.Doors;
import io.cairn.metadata.space.Ledger;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Xattr;
import io.cairn.metadata.stored.XattrSet;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Identity;
import java.util.List;

/** Changes the tree, keeping locators, aliases, counts, totals, times and versions in step. It checks nothing, but tells the guard. */
public final class TreeEditor {
    private static final int ROOT_MODE = 0755;

    private final Transaction transaction;
    private final Tree tree;
    private final Guard guard;
    private final Changes changes;
    private final Ledger ledger;
    private final Disposal disposal;
    private final Doors doors;
    private final long now;

    public TreeEditor(
            Transaction transaction,
            Guard guard,
            Changes changes,
            Ledger ledger,
            Disposal disposal,
            Doors doors,
            long now) {
        this.transaction = transaction;
        this.tree = new Tree(transaction);
        this.guard = guard;
        this.changes = changes;
        this.ledger = ledger;
        this.disposal = disposal;
        this.doors = doors;
        this.now = now;
    }

    public Disposal disposal() {
        return disposal;
    }

    /** For a directory whose counts are to be tested. */
    Inode exact(Inode inode) {
        guard.residence().requireExact(inode);
        return inode;
    }

    /** The time of this change, in nanoseconds since 1970. */
    public long now() {
        return now;
    }

    public void addRoot(long number, Identity owner) {
        Attributes.Builder attributes = Attributes.newBuilder()
                .setType(Attributes.Type.DIRECTORY)
                .setMode(ROOT_MODE)
                .setUid(owner.getUid())
                .setGid(owner.getGid());
        settle(draft(Place.ROOT, number, attributes));
    }

    /** An inode that is born now, and exists once it is {@linkplain #add added}. */
    Inode draft(Place place, long number, Attributes.Builder attributes) {
        attributes.setInode(number).setAtime(now).setMtime(now).setCtime(now);
        attributes.setLinks(attributes.getType() == Attributes.Type.DIRECTORY ? 2 : 1);
        return new Inode(
                place, EntryRecord.newBuilder().setAttributes(attributes).build());
    }

    public Inode add(Inode directory, Inode draft) {
        count(directory, draft, 1);
        guard.residence().bear(draft.number());
        changes.noteBirth(draft.number());
        changes.note(draft.place(), draft.number());
        Inode added = settle(draft);
        if (draft.isDirectory()) {
            ledger.directoryMade();
        }
        return added;
    }

    /** Stores an inode as its next version. */
    public Inode save(Inode inode) {
        return store(inode.isFile() ? ledger.update(inode) : inode);
    }

    /** Gives anything but a directory another name. */
    Inode link(Slot slot, Inode inode) throws Refusal {
        doors.enter(transaction, guard, slot.directory());
        ledger.foresee(inode, slot.directory().number());
        addAlias(slot.place(), inode);
        count(slot.directory(), inode, 1);
        changes.note(slot.place(), inode.number());
        return save(relinked(inode, 1));
    }

    /** Takes a name away, into the trash if the policy says so. */
    void unlink(Slot slot, Inode victim, int deleter) {
        vacate(slot, victim);
        Inode inode = disposal.discard(slot.place(), victim, deleter, now);
        if (inode.hasOneName()) {
            disposal.lay(nextVersion(relinked(inode, -inode.attributes().getLinks())));
        } else if (slot.holds(inode)) {
            Place heir = tree.aliases(inode.number(), null, 1).getFirst();
            transaction.delete(Tables.ALIASES, Tree.aliasKey(inode.number(), heir));
            settle(new Inode(heir, relinked(inode, -1).stored()));
        } else {
            save(relinked(inode, -1));
        }
    }

    /** Gives a name to an inode that was withdrawn from the trash, or to a directory that is kept for its remains. */
    Inode restore(Slot slot, Inode inode) throws Refusal {
        if (!inode.place().isOrphan()) {
            return link(slot, inode);
        }
        doors.enter(transaction, guard, slot.directory());
        disposal.lift(inode);
        count(slot.directory(), inode, 1);
        changes.note(slot.place(), inode.number());
        Inode named = relinked(inode.with(inode.stored().toBuilder().clearLastName()), inode.isDirectory() ? 2 : 1);
        noteMove(inode, slot);
        Inode restored = settle(new Inode(slot.place(), named.stored()));
        disposal.tidy(inode.home());
        return restored;
    }

    /** Moves a name to a slot that is empty. */
    void move(Slot from, Slot to, Inode inode) throws Refusal {
        foresee(from, to, inode);
        vacate(from, inode);
        arrive(from, to, inode);
        noteMove(inode, to);
    }

    /** Swaps two different inodes' names. */
    void exchange(Slot first, Inode inFirst, Slot second, Inode inSecond) throws Refusal {
        foresee(first, second, inFirst);
        foresee(second, first, inSecond);
        vacate(first, inFirst);
        vacate(second, inSecond);
        arrive(first, second, inFirst);
        arrive(second, first, inSecond);
        noteMove(inFirst, second);
        noteMove(inSecond, first);
    }

    /** Replaces all of an inode's extended attributes. The caller saves the result. */
    public Inode withXattrs(Inode inode, List<Xattr> xattrs) {
        Key key = Key.of(inode.number());
        if (xattrs.isEmpty()) {
            transaction.delete(Tables.XATTRS, key);
        } else {
            transaction.put(
                    Tables.XATTRS,
                    key,
                    XattrSet.newBuilder().addAllXattrs(xattrs).build());
        }
        return inode.with(inode.attributes().toBuilder().setHasXattrs(!xattrs.isEmpty()));
    }

    /** It comes before any name goes, since a further name's first may lie in a directory that it is exchanged with. */
    private void foresee(Slot from, Slot to, Inode inode) throws Refusal {
        if (from.directory().number() != to.directory().number()) {
            doors.enter(transaction, guard, to.directory());
        }
        if (!from.holds(inode)) {
            ledger.foresee(inode, to.directory().number());
        }
    }

    private void arrive(Slot from, Slot to, Inode inode) {
        count(to.directory(), inode, 1);
        changes.note(to.place(), inode.number());
        if (from.holds(inode)) {
            settle(new Inode(to.place(), relinked(inode, 0).stored()));
        } else {
            addAlias(to.place(), inode);
            save(relinked(inode, 0));
        }
    }

    private void noteMove(Inode inode, Slot to) {
        if (inode.isDirectory() && inode.home() != to.directory().number()) {
            ledger.rulesChanged();
        }
    }

    private Inode nextVersion(Inode inode) {
        if (!changes.isNew(inode)) {
            guard.change(inode);
        }
        Inode next = inode.with(
                inode.attributes().toBuilder().setVersion(inode.attributes().getVersion() + 1));
        changes.note(next);
        return next;
    }

    private Inode settle(Inode inode) {
        transaction.put(Tables.LOCATORS, Key.of(inode.number()), inode.place());
        ledger.enter(inode);
        return store(inode);
    }

    private Inode store(Inode inode) {
        Inode saved = nextVersion(inode);
        transaction.put(Tables.ENTRIES, saved.place().key(), saved.stored());
        return saved;
    }

    private void addAlias(Place place, Inode inode) {
        transaction.put(
                Tables.ENTRIES,
                place.key(),
                EntryRecord.newBuilder().setAliasOf(inode.number()).build());
        transaction.put(Tables.ALIASES, Tree.aliasKey(inode.number(), place), Empty.getDefaultInstance());
    }

    private void vacate(Slot slot, Inode inode) {
        transaction.delete(Tables.ENTRIES, slot.place().key());
        if (slot.holds(inode)) {
            ledger.leave(inode);
        } else {
            transaction.delete(Tables.ALIASES, Tree.aliasKey(inode.number(), slot.place()));
        }
        count(slot.directory(), inode, -1);
        changes.note(slot.place(), 0);
    }

    private Inode relinked(Inode inode, int change) {
        Attributes attributes = inode.attributes();
        return inode.with(
                attributes.toBuilder().setLinks(attributes.getLinks() + change).setCtime(now));
    }

    /** Notes that a name came or went. The directory is read again, since one change may do this to it thrice. */
    private void count(Inode directory, Inode child, int change) {
        EntryRecord current =
                requireNonNull(transaction.get(Tables.ENTRIES, directory.place().key()));
        EntryRecord.Builder counted = current.toBuilder().setEntries(current.getEntries() + change);
        Attributes.Builder attributes =
                counted.getAttributesBuilder().setMtime(now).setCtime(now);
        if (child.isDirectory()) {
            attributes.setLinks(attributes.getLinks() + change);
        }
        save(directory.with(counted));
    }
}
