package io.cairn.metadata.tree;

import static io.cairn.protocol.wire.ErrorCode.EEXIST;
import static io.cairn.protocol.wire.ErrorCode.ENOENT;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Reader;
import io.cairn.metadata.access.Caller;
import io.cairn.metadata.access.Modes;
import io.cairn.metadata.access.PathWalk;
import io.cairn.metadata.access.Reach;
import io.cairn.metadata.access.Slot;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.span.Want;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.Unit;
import io.cairn.metadata.trash.Bins;
import io.cairn.metadata.trash.Item;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.RestoreEntries;
import io.cairn.protocol.wire.RestoreItem;
import io.cairn.protocol.wire.Restored;
import io.cairn.protocol.wire.TrashKey;
import io.cairn.protocol.wire.TrashedItem;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Puts names back where they were deleted from, and overwrites nothing. A directory that has taken the name of a deleted
 * one stands in for it, if both have one owner and it is no more open: otherwise others could read what comes back.
 */
public final class Restoring {
    private static final int ROWS_AT_ONCE = Disposal.ITEMS_AT_ONCE;

    private final Reader reader;
    private final SpanningTransaction span;
    private final Tree tree;
    private final PathWalk paths;
    private final Reach reach;
    private final Caller caller;
    private final TreeEditor editor;
    private final Restored.Builder outcome = Restored.newBuilder();

    public Restoring(Reader reader, SpanningTransaction span, PathWalk paths, Reach reach, TreeEditor editor) {
        this.reader = reader;
        this.tree = new Tree(reader);
        this.span = span;
        this.paths = paths;
        this.reach = reach;
        this.caller = reach.caller();
        this.editor = editor;
    }

    public Restored item(RestoreItem request) throws Refusal {
        Item item = Bins.find(reader, request.getKey());
        if (item == null
                || !caller.sees(item.stored())
                || !reach.subtree().contains(item.key().getDirectory())) {
            throw Refusal.of(ENOENT, "it is not in the trash");
        }
        if (!restore(item, revive(item.key().getDirectory()))) {
            throw taken(item.key());
        }
        return outcome.build();
    }

    public Restored entries(RestoreEntries request) throws Refusal {
        if (tree.find(request.getDirectory()) != null && !reach.subtree().contains(request.getDirectory())) {
            throw reach.subtree().outside();
        }
        List<Item> items = request.getOnlyCount() > 0 ? chosen(request) : nextNames(request);
        if (request.getLook()) {
            items.forEach(item -> outcome.addCandidates(TrashedItem.newBuilder()
                    .setKey(item.key())
                    .setDeletedAt(item.stored().getDeletedAt())));
        }
        if (items.isEmpty() || request.getLook()) {
            return outcome.build();
        }
        long directory = revive(request.getDirectory());
        prepare(items, directory);
        for (Item item : items) {
            if (!mayAddTo(tree.referenced(directory)) || !restore(item, directory)) {
                outcome.setKept(outcome.getKept() + 1);
            }
            outcome.setNext(item.key().getName());
            if (!editor.disposal().hasRoom()) {
                break;
            }
        }
        return outcome.build();
    }

    /** The newest item that the caller sees, of each of the next names that have one. */
    private List<Item> nextNames(RestoreEntries request) {
        TrashKey after = TrashKey.newBuilder()
                .setDirectory(request.getDirectory())
                .setName(request.getAfter())
                .build();
        Map<ByteString, Item> newest = new LinkedHashMap<>();
        List<Item> rows = Bins.inBinAfter(reader, after, ROWS_AT_ONCE);
        while (!rows.isEmpty()) {
            rows.stream()
                    .filter(item -> caller.sees(item.stored()))
                    .forEach(item -> newest.putIfAbsent(item.key().getName(), item));
            rows = newest.isEmpty() ? Bins.inBinAfter(reader, rows.getLast().key(), ROWS_AT_ONCE) : List.of();
        }
        return List.copyOf(newest.values());
    }

    /** Those that have gone since the caller looked are passed over. */
    private List<Item> chosen(RestoreEntries request) throws Refusal {
        if (request.getOnlyCount() > ROWS_AT_ONCE) {
            throw Refusal.of(ErrorCode.EINVAL, "at most " + ROWS_AT_ONCE + " items can be restored at once");
        }
        return request.getOnlyList().stream()
                .distinct()
                .filter(key -> key.getDirectory() == request.getDirectory())
                .flatMap(key -> Stream.ofNullable(Bins.find(reader, key)))
                .filter(item -> caller.sees(item.stored()))
                .toList();
    }

    /** Locks at once what the items need in other shards. */
    private void prepare(List<Item> items, long directory) {
        if (!span.isAlone()) {
            span.requireInodes(
                    items.stream().map(item -> item.stored().getInode()).toList(), Unit.Grip.RESHAPE);
            span.require(items.stream()
                    .map(item -> new Place(directory, item.key().getName()))
                    .map(place -> Want.row(span.shardOfName(place), Tables.ENTRIES, place.key(), Unit.Grip.LOCK))
                    .toList());
        }
    }

    /** False if the name is taken. */
    private boolean restore(Item item, long directory) throws Refusal {
        span.requireInodes(List.of(item.stored().getInode()), Unit.Grip.LOCK);
        Inode inode = tree.referenced(item.stored().getInode());
        Slot slot = slotFor(item.key(), directory);
        Inode occupant = paths.lookUp(slot);
        if (occupant == null) {
            putBack(slot, editor.disposal().withdraw(item));
            editor.disposal().tidy(item.key().getDirectory());
        } else if (!standsIn(occupant, inode)) {
            return false;
        }
        if (inode.stored().getRemains() > 0) {
            outcome.addDirectories(inode.number());
        }
        return true;
    }

    /** Gives the directory that takes what was deleted from this one: itself, brought back if need be, or a stand-in. */
    private long revive(long number) throws Refusal {
        Deque<Long> deleted = new ArrayDeque<>();
        long directory = number;
        for (Inode above = tree.referenced(number); above.isGone(); above = tree.referenced(directory)) {
            deleted.push(directory);
            directory = above.home();
        }
        caller.requireSearch(reach.get(directory));
        for (long next : deleted) {
            Inode inode = tree.referenced(next);
            TrashKey name = inode.stored().getLastName();
            Slot slot = slotFor(name, directory);
            Inode occupant = paths.lookUp(slot);
            if (occupant == null) {
                Item item = Bins.find(reader, name);
                occupant =
                        putBack(slot, item == null ? inode : editor.disposal().withdraw(item));
            } else if (!standsIn(occupant, inode)) {
                throw taken(name);
            }
            caller.requireSearch(inode);
            caller.requireSearch(occupant);
            directory = occupant.number();
        }
        return directory;
    }

    private Inode putBack(Slot slot, Inode inode) throws Refusal {
        requireAdd(slot.directory());
        outcome.setRestored(outcome.getRestored() + 1);
        return editor.restore(slot, inode);
    }

    /** A read-only snapshot stands in for nothing, so it only ever gets back what it had. */
    private void requireAdd(Inode directory) throws Refusal {
        if (!directory.attributes().getReadOnly()) {
            caller.requireAdd(directory);
        }
    }

    private boolean mayAddTo(Inode directory) {
        try {
            requireAdd(directory);
            return true;
        } catch (Refusal _) {
            return false;
        }
    }

    private Slot slotFor(TrashKey name, long directory) throws Refusal {
        return new Slot(tree.referenced(directory), name.getName(), false);
    }

    private static boolean standsIn(Inode occupant, Inode deleted) {
        return occupant.isDirectory()
                && deleted.isDirectory()
                && !occupant.attributes().getReadOnly()
                && occupant.attributes().getUid() == deleted.attributes().getUid()
                && isAsClosed(occupant, deleted);
    }

    /** Whether the occupant shuts out all that the deleted directory did. */
    private static boolean isAsClosed(Inode occupant, Inode deleted) {
        int denied = ~deleted.mode() & (Modes.GROUP_EXECUTE | Modes.OTHER_EXECUTE);
        boolean sameGroup =
                occupant.attributes().getGid() == deleted.attributes().getGid();
        return denied == 0 || (occupant.mode() & (sameGroup ? denied : Modes.GROUP_EXECUTE | Modes.OTHER_EXECUTE)) == 0;
    }

    private static Refusal taken(TrashKey name) {
        return Refusal.of(
                EEXIST, "restoring never overwrites, so move " + Refusal.quote(name.getName()) + " away first");
    }
}
