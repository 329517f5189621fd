package io.cairn.metadata.tree;

import static io.cairn.protocol.wire.ErrorCode.EACCES;
import static io.cairn.protocol.wire.ErrorCode.EIO;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Reader;
import io.cairn.metadata.access.PathWalk;
import io.cairn.metadata.access.Reach;
import io.cairn.metadata.access.Slot;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.Unit;
import io.cairn.metadata.trash.Bins;
import io.cairn.metadata.trash.Cursors;
import io.cairn.metadata.trash.Item;
import io.cairn.metadata.trash.Trash;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.ScanTrash;
import io.cairn.protocol.wire.TrashPage;
import io.cairn.protocol.wire.TrashedItem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lists or purges what one caller may see of the trash, a page at a time. */
public final class TrashScan {
    private static final int ROWS_AT_ONCE = 2048;

    /** Each directory of another shard may cost a fetch. */
    private static final int ROWS_AMONG_SHARDS = 256;

    private static final int PAGE_BYTES = 512 << 10;
    private static final ByteString SLASH = ByteString.copyFromUtf8("/");

    private record Match(Item item, ByteString path, boolean isTop) {}

    private final Map<Long, ByteString> directories = new HashMap<>();
    private final Reader reader;
    private final SpanningTransaction span;
    private final Tree tree;
    private final Trash trash;
    private final Cursors cursors;
    private final PathWalk paths;
    private final Reach reach;
    private final Disposal disposal;

    public TrashScan(
            Reader reader,
            SpanningTransaction span,
            Trash trash,
            Cursors cursors,
            PathWalk paths,
            Reach reach,
            Disposal disposal) {
        this.reader = reader;
        this.tree = new Tree(reader);
        this.span = span;
        this.trash = trash;
        this.paths = paths;
        this.reach = reach;
        this.cursors = cursors;
        this.disposal = disposal;
    }

    public TrashPage scan(ScanTrash request) throws Refusal {
        ByteString top = physical(request.getPath());
        int limit = request.getPurge() ? Disposal.ITEMS_AT_ONCE : span.isAlone() ? ROWS_AT_ONCE : ROWS_AMONG_SHARDS;
        int rowLimit = request.getPurge() ? 4 * limit : limit;
        List<Item> rows = Bins.after(reader, cursors.open(request.getAfter()), rowLimit);
        List<Match> matches = new ArrayList<>();
        int seen = 0;
        for (long bytes = 0; seen < rows.size() && matches.size() < limit && bytes < PAGE_BYTES; ) {
            Match match = match(rows.get(seen++), top, request.getByFormerPath());
            if (match != null) {
                matches.add(match);
                bytes += match.path().size();
            }
        }
        TrashPage.Builder page = TrashPage.newBuilder();
        if (seen < rows.size() || seen == rowLimit) {
            page.setNext(cursors.seal(rows.get(seen - 1).key()));
        }
        return take(matches, request.getPurge(), page).build();
    }

    private TrashPage.Builder take(List<Match> matches, boolean purge, TrashPage.Builder page) throws Refusal {
        List<Item> items = matches.stream().map(Match::item).toList();
        if (purge) {
            disposal.prepareToPurge(items);
        } else {
            span.requireInodes(
                    items.stream().map(item -> item.stored().getInode()).toList(), Unit.Grip.PEEK);
        }
        for (Match match : matches) {
            page.addItems(describe(match.item(), match.path()).setIsTop(match.isTop()));
            if (purge) {
                disposal.purge(match.item());
            }
            if (!disposal.hasRoom()) {
                return page.setNext(cursors.seal(match.item().key()));
            }
        }
        return page;
    }

    /** Null unless the caller may see the item, and it is at or below the top. */
    private @Nullable Match match(Item item, ByteString top, boolean byFormerPath) throws Refusal {
        if (!reach.caller().sees(item.stored())
                || !reach.subtree().contains(item.key().getDirectory())) {
            return null;
        }
        ByteString name = SLASH.concat(item.key().getName());
        ByteString path = directories
                .computeIfAbsent(item.key().getDirectory(), this::pathOf)
                .concat(name);
        ByteString matched = byFormerPath ? item.stored().getDirectoryPath().concat(name) : path;
        return matched.equals(top) || matched.startsWith(top.concat(SLASH))
                ? new Match(item, path, matched.equals(top))
                : null;
    }

    private TrashedItem.Builder describe(Item item, ByteString path) throws Refusal {
        Inode inode = tree.referenced(item.stored().getInode());
        return TrashedItem.newBuilder()
                .setKey(item.key())
                .setPath(path)
                .setIsDirectory(inode.isDirectory())
                .setSize(inode.attributes().getSize())
                .setOwner(item.stored().getOwner())
                .setDeleter(item.stored().getDeleter())
                .setDeletedAt(item.stored().getDeletedAt())
                .setSecondsLeft(trash.secondsLeft(item))
                .setDirectoryIsDeleted(
                        tree.referenced(item.key().getDirectory()).isGone());
    }

    /** Resolves the directories of a path as far as they exist, and takes the rest as it is. The root is empty. */
    private ByteString physical(ByteString path) throws Refusal {
        PathWalk.checkPath(path);
        for (int end = path.size(); end > 0; end--) {
            if (end == path.size() || path.byteAt(end) == '/') {
                try {
                    Slot slot = paths.towards(Locations.fromRoot(path.substring(0, end)));
                    if (slot.isName()) {
                        reach.subtree().requireOnTheWay(slot);
                    }
                    ByteString known = slot.isName()
                            ? pathOf(slot.directory().number()).concat(SLASH).concat(slot.name())
                            : pathOf(paths.occupant(slot).number());
                    return known.concat(path.substring(end));
                } catch (Refusal refusal) {
                    if (refusal.code() == EIO || refusal.code() == EACCES) {
                        throw refusal;
                    }
                }
            }
        }
        return path;
    }

    private ByteString pathOf(long directory) {
        return Bins.pathOf(reader, directory, Integer.MAX_VALUE);
    }
}
