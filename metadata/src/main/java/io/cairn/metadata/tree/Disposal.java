package io.cairn.metadata.tree;

import io.cairn.consensus.Key;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.capability.Claims;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.content.ChoreQueue;
import io.cairn.metadata.snapshot.ForeignCounts;
import io.cairn.metadata.space.Ledger;
import io.cairn.metadata.space.Records;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.TrashRecord;
import io.cairn.metadata.stored.Unit;
import io.cairn.metadata.trash.Bins;
import io.cairn.metadata.trash.Item;
import io.cairn.metadata.trash.Trash;
import io.cairn.protocol.Limits;
import io.cairn.protocol.wire.TrashKey;
import java.util.List;

/**
 * Looks after deleted names, and the inodes that have no other. Such an inode is in the orphanage while it is in use, and
 * in limbo while the trash refers to it. Then it is destroyed.
 */
public final class Disposal {
    /** The most that one transaction purges or restores. */
    public static final int ITEMS_AT_ONCE = 64;

    /** Deleted directories that one transaction destroys because their last remains went. Others wait as orphans. */
    private static final int MAX_COLLAPSES = 256;

    /** Leaves room for one more file of the largest kind, which may queue a purge for each of its shared runs. */
    private static final int FULL_BYTES = Transaction.MAX_BYTES / 4;

    private final Transaction transaction;
    private final SpanningTransaction span;

    private final Guard guard;
    private final Ledger ledger;
    private final Trash trash;
    private final Orphans orphans;
    private final ChoreQueue chores;
    private int collapses;

    public Disposal(
            Transaction transaction,
            SpanningTransaction span,
            Guard guard,
            Ledger ledger,
            Trash trash,
            Orphans orphans,
            ChoreQueue chores) {
        this.transaction = transaction;
        this.span = span;

        this.guard = guard;
        this.ledger = ledger;
        this.trash = trash;
        this.orphans = orphans;
        this.chores = chores;
    }

    /** Whether the transaction can take another item or inode. */
    public boolean hasRoom() {
        return transaction.writtenBytes() < FULL_BYTES;
    }

    /** Gets at once what purging these items needs of other shards. */
    public void prepareToPurge(List<Item> items) {
        if (!span.isAlone()) {
            List<Long> inodes =
                    items.stream().map(item -> item.stored().getInode()).toList();
            span.requireInodes(inodes, Unit.Grip.RESHAPE);
            prepareToDestroy(inodes.stream()
                    .filter(span::owns)
                    .map(number -> Records.inode(transaction, number))
                    .toList());
        }
    }

    /** So, for inodes of this shard. */
    public void prepareToDestroy(List<Inode> inodes) {
        if (!span.isAlone()) {
            span.reshape(inodes.stream()
                    .filter(Inode::isDirectory)
                    .map(Inode::number)
                    .toList());
            span.require(inodes.stream()
                    .filter(Inode::isFile)
                    .flatMap(file -> ForeignCounts.toRelease(span.shard(), file.number(), file.content()).stream())
                    .toList());
        }
    }

    /** Puts a name in the trash, unless the policy says not to. The caller stores the result. */
    Inode discard(Place place, Inode inode, int deleter, long now) {
        TrashKey.Builder name =
                TrashKey.newBuilder().setDirectory(place.directory()).setName(place.name());
        EntryRecord.Builder record = inode.stored().toBuilder();
        long lifetime = ledger.rulesOf(place.directory()).trashSeconds();
        if (lifetime > 0) {
            TrashRecord.Builder item = TrashRecord.newBuilder()
                    .setInode(inode.number())
                    .setOwner(inode.attributes().getUid())
                    .setDeleter(deleter)
                    .setDirectoryPath(Bins.pathOf(transaction, place.directory(), Limits.PATH_BYTES))
                    .setDeletedAt(now)
                    .setLifetime(lifetime);
            name.setVersion(trash.add(transaction, name, item).getVersion());
            ledger.countRemains(place.directory(), 1);
            record.setTrashNames(record.getTrashNames() + 1);
        }
        return inode.with(inode.hasOneName() ? record.setLastName(name) : record);
    }

    /** Takes a name out of the trash, and gives its inode. The caller stores that, and then {@link #tidy tidies}. */
    Inode withdraw(Item item) {
        span.requireInodes(List.of(item.stored().getInode()), Unit.Grip.LOCK);
        trash.remove(transaction, item);
        ledger.countRemains(item.key().getDirectory(), -1);
        Inode inode = Records.inode(transaction, item.stored().getInode());
        return inode.with(
                inode.stored().toBuilder().setTrashNames(inode.stored().getTrashNames() - 1));
    }

    /** Gives the bytes that this frees at most. Objects that are holes, or that other files show, are not counted. */
    public long purge(Item item) {
        Inode inode = withdraw(item);
        long bytes = inode.isFile() && span.isHere(inode)
                ? chores.references(transaction)
                        .unsharedBytes(inode.content(), inode.attributes().getSize())
                : 0;
        boolean destroyed = false;
        if (inode.place().isOrphan()) {
            destroyed = review(inode);
        } else {
            transaction.put(Tables.ENTRIES, inode.place().key(), inode.stored());
        }
        tidy(item.key().getDirectory());
        // Another shard destroys its inode a moment later, and the size must do.
        return destroyed
                ? bytes
                : !span.isHere(inode) && inode.place().isOrphan()
                        ? inode.attributes().getSize()
                        : 0;
    }

    /** Moves an inode without a name on to where it now belongs. Returns whether it was destroyed. */
    public boolean review(Inode inode) {
        lift(inode);
        boolean destroyed = lay(inode);
        tidy(inode.home());
        return destroyed;
    }

    /** For an inode that has no name, and is stored nowhere. Returns whether it was destroyed. */
    boolean lay(Inode inode) {
        // Only its own shard knows whether an inode is in use.
        if (!guard.residence().isHere(inode) || orphans.adopt(inode)) {
            store(new Inode(Place.ofOrphan(inode.number()), inode.stored()));
            return false;
        }
        new Claims(transaction, guard).forget(inode);
        guard.destroyed(inode.number());
        if (isReferredTo(inode)) {
            store(new Inode(
                    Place.inLimbo(inode.number()),
                    inode.stored().toBuilder().clearClaims().build()));
            return false;
        }
        destroy(inode);
        return true;
    }

    /** Takes an inode out of the orphanage or limbo. */
    void lift(Inode inode) {
        transaction.delete(Tables.ENTRIES, inode.place().key());
        ledger.leave(inode);
    }

    /** Lets a directory go if it is deleted, and was kept only for remains that have now gone. */
    public void tidy(long number) {
        Place place = Place.inLimbo(number);
        // Another shard's is tidied there, when it hears of this.
        if (!place.equals(span.local().get(Tables.LOCATORS, Key.of(number)))) {
            return;
        }
        Inode directory = Records.inode(transaction, number);
        if (isReferredTo(directory)) {
            return;
        }
        if (collapses++ < MAX_COLLAPSES) {
            review(directory);
        } else {
            lift(directory);
            store(new Inode(Place.ofOrphan(number), directory.stored()));
            orphans.watch(number);
        }
    }

    private static boolean isReferredTo(Inode inode) {
        return inode.stored().getTrashNames() > 0 || inode.stored().getRemains() > 0;
    }

    private void store(Inode inode) {
        transaction.put(Tables.LOCATORS, Key.of(inode.number()), inode.place());
        transaction.put(Tables.ENTRIES, inode.place().key(), inode.stored());
        ledger.enter(inode);
    }

    private void destroy(Inode inode) {
        transaction.delete(Tables.LOCATORS, Key.of(inode.number()));
        if (inode.attributes().getHasXattrs()) {
            transaction.delete(Tables.XATTRS, Key.of(inode.number()));
        }
        if (inode.isFile()) {
            chores.fileDeleted(transaction, inode);
        }
    }
}
