package io.cairn.metadata;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Identity;

/** Changes the tree, keeping locators, aliases, counts and times in step. It checks nothing. */
final class TreeEditor {
    private static final int ROOT_MODE = 0755;

    private final Transaction transaction;
    private final Tree tree;
    private final ChoreQueue chores;
    private final long now;

    TreeEditor(Transaction transaction, ChoreQueue chores, long now) {
        this.transaction = transaction;
        this.tree = new Tree(transaction);
        this.chores = chores;
        this.now = now;
    }

    /** The time of this change, in nanoseconds since 1970. */
    long now() {
        return now;
    }

    void addRoot(long number, Identity owner) {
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

    Inode add(Inode directory, Inode draft) {
        settle(draft);
        count(directory, draft, 1);
        return draft;
    }

    /** Stores an inode as it is. */
    Inode save(Inode inode) {
        transaction.put(Tables.ENTRIES, inode.place().key(), inode.stored());
        return inode;
    }

    /** Gives a file or symbolic link another name. */
    Inode link(Slot slot, Inode inode) {
        addAlias(slot.place(), inode);
        count(slot.directory(), inode, 1);
        return save(relinked(inode, 1));
    }

    /** Takes a name away. The inode goes with its last one. */
    void unlink(Slot slot, Inode inode) {
        vacate(slot, inode);
        if (inode.isDirectory() || inode.attributes().getLinks() == 1) {
            transaction.delete(Tables.LOCATORS, Key.of(inode.number()));
            if (inode.isFile()) {
                chores.fileDeleted(transaction, inode);
            }
        } else if (slot.holds(inode)) {
            Place heir = tree.aliases(inode.number(), null, 1).getFirst();
            transaction.delete(Tables.ALIASES, Tree.aliasKey(inode.number(), heir));
            settle(new Inode(heir, relinked(inode, -1).stored()));
        } else {
            save(relinked(inode, -1));
        }
    }

    /** Moves a name to a slot that is empty. */
    void move(Slot from, Slot to, Inode inode) {
        vacate(from, inode);
        count(to.directory(), inode, 1);
        if (from.holds(inode)) {
            settle(new Inode(to.place(), relinked(inode, 0).stored()));
        } else {
            addAlias(to.place(), inode);
            save(relinked(inode, 0));
        }
    }

    private void settle(Inode inode) {
        save(inode);
        transaction.put(Tables.LOCATORS, Key.of(inode.number()), inode.place());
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
        if (!slot.holds(inode)) {
            transaction.delete(Tables.ALIASES, Tree.aliasKey(inode.number(), slot.place()));
        }
        count(slot.directory(), inode, -1);
    }

    private Inode relinked(Inode inode, int change) {
        Attributes attributes = inode.attributes();
        return inode.with(
                attributes.toBuilder().setLinks(attributes.getLinks() + change).setCtime(now));
    }

    /** Notes that a name came or went. The directory is read again, since one change may do this to it thrice. */
    private void count(Inode directory, Inode child, int change) {
        Key key = directory.place().key();
        EntryRecord current = requireNonNull(transaction.get(Tables.ENTRIES, key));
        Attributes.Builder attributes =
                current.getAttributes().toBuilder().setMtime(now).setCtime(now);
        if (child.isDirectory()) {
            attributes.setLinks(attributes.getLinks() + change);
        }
        transaction.put(
                Tables.ENTRIES,
                key,
                current.toBuilder()
                        .setAttributes(attributes)
                        .setEntries(current.getEntries() + change)
                        .build());
    }
}
