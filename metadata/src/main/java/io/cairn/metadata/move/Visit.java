package io.cairn.metadata.move;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Partitions;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Partition;
import io.cairn.protocol.wire.Shed;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One try at one page of a seam: it sends strays to their names, and queues what belongs in another shard. */
final class Visit {
    private static final int PAGE = 512;

    /**
     * What a visit found.
     *
     * @param next where to go on; empty at the end
     * @param pins those that bind what this shard has there
     * @param movedAny whether it sent or queued anything
     */
    record Findings(ByteString next, Set<Integer> pins, boolean movedAny) {}

    private final Site site;
    private final Orders orders;
    private final Batch batch;
    private final @Nullable Shed emptying;
    private final Set<Integer> pins = new TreeSet<>();
    private boolean queuedAny;

    /** @param emptying the order to hand over everything, if there is one */
    Visit(Site site, Idleness idleness, @Nullable Shed emptying) {
        this.site = site;
        this.orders = new Orders(site);
        this.batch = new Batch(site, idleness);
        this.emptying = emptying;
    }

    /** @param isCool whether this shard's names in the directory have had next to no use for a while */
    Findings make(long number, ByteString after, boolean isCool) throws Refusal {
        ByteString next = look(number, after, isCool);
        batch.close();
        boolean sentAny = batch.ship();
        return new Findings(next, pins, sentAny || queuedAny);
    }

    /** Queues directories and sends nothing. Returns where to go on. */
    ByteString look(long number, ByteString after, boolean isCool) throws Refusal {
        Inode directory = site.directory(number);
        boolean isHere = site.span().owns(number);
        boolean isSplit = directory != null && directory.stored().hasPartition();
        boolean isMoving =
                directory != null && Partitions.isMoving(directory.stored().getPartition()) && isHolder(directory);
        List<Row<EntryRecord>> rows = isMoving || (isHere && !isSplit) ? List.of() : site.rowsIn(number, after, PAGE);
        boolean isAll = after.isEmpty() && rows.size() < PAGE;
        if (directory != null && (isHere ? isSplit || Pins.on(directory) != 0 : isHolder(directory))) {
            tend(directory, isCool && isAll && !isMoving);
        } else if (isAll && rows.isEmpty()) {
            site.local().delete(Tables.SEAMS, Key.of(number));
        }
        for (Row<EntryRecord> row : rows) {
            if (row.value().hasAttributes()) {
                inspect(new Inode(new Place(number, Tree.nameOf(row)), row.value()));
            }
        }
        return rows.size() < PAGE ? ByteString.EMPTY : Tree.nameOf(rows.getLast());
    }

    private boolean isHolder(Inode directory) {
        return Partitions.holders(directory.stored().getPartition()).contains(site.shard());
    }

    /** A directory may be apart from its name on purpose, so only a pin or an order moves it. */
    private void inspect(Inode inode) throws Refusal {
        int owner = site.span().shardOfName(inode.place());
        if (owner != site.shard() && inode.isDirectory()) {
            tend(inode, false);
        } else if (owner != site.shard()) {
            batch.offer(inode, owner);
        }
    }

    private void tend(Inode directory, boolean mayMerge) throws Refusal {
        int pin = Pins.binding(site.span(), directory);
        if (pin != 0) {
            pins.add(pin);
        }
        if (orders.isQueued(directory)) {
            return;
        }
        int home = site.span().shardOfInode(directory.number());
        Partition partition = directory.stored().getPartition();
        List<Integer> own = Slices.at(site.shard(), Slices.of(directory, home)).stream()
                .boxed()
                .toList();
        boolean hasAny = !own.isEmpty() || Handover.mayLeave(site, directory);
        if (Slices.giverOf(partition) == site.shard()) {
            orders.resume(directory);
        } else if (pin != 0) {
            if (hasAny && pin != site.shard() && site.exists(pin)) {
                orders.move(directory, pin, "it is pinned there");
                queuedAny = true;
            }
        } else if (emptying != null && hasAny) {
            orders.move(directory, emptying.getTo(), emptying.getReason());
            queuedAny = true;
        } else if (mayMerge && home != site.shard()) {
            orders.give(directory, own, home, true, "they are few, and have been quiet for a minute");
        }
    }
}
