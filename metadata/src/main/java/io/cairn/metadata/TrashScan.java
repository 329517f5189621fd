package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.EACCES;
import static io.cairn.protocol.wire.ErrorCode.EIO;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Reader;
import io.cairn.metadata.space.Records;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.trash.Bins;
import io.cairn.metadata.trash.Item;
import io.cairn.metadata.trash.Trash;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.ScanTrash;
import io.cairn.protocol.wire.TrashPage;
import io.cairn.protocol.wire.TrashedItem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lists or purges what one caller may see of the trash, a page at a time. */
final class TrashScan {
    private static final int ROWS_AT_ONCE = 2048;
    private static final int PAGE_BYTES = 512 << 10;
    private static final ByteString SLASH = ByteString.copyFromUtf8("/");

    private final Reader reader;
    private final Tree tree;
    private final Trash trash;
    private final PathWalk paths;
    private final Caller caller;
    private final Disposal disposal;

    TrashScan(Reader reader, Trash trash, PathWalk paths, Caller caller, Disposal disposal) {
        this.reader = reader;
        this.tree = new Tree(reader);
        this.trash = trash;
        this.paths = paths;
        this.caller = caller;
        this.disposal = disposal;
    }

    TrashPage scan(ScanTrash request) throws Refusal {
        ByteString top = physical(request.getPath());
        ByteString below = top.concat(SLASH);
        TrashPage.Builder page = TrashPage.newBuilder().setPath(top.isEmpty() ? SLASH : top);
        int limit = request.getPurge() ? TrashPurging.ITEMS_AT_ONCE : ROWS_AT_ONCE;
        int rowLimit = request.getPurge() ? 4 * limit : limit;
        List<Item> rows = Bins.after(reader, request.getAfter(), rowLimit);
        Map<Long, ByteString> directories = new HashMap<>();
        int seen = 0;
        long bytes = 0;
        while (seen < rows.size() && page.getItemsCount() < limit && bytes < PAGE_BYTES && disposal.hasRoom()) {
            Item item = rows.get(seen++);
            if (caller.sees(item.stored())) {
                ByteString path = directories
                        .computeIfAbsent(item.key().getDirectory(), this::pathOf)
                        .concat(SLASH.concat(item.key().getName()));
                if (path.equals(top) || path.startsWith(below)) {
                    page.addItems(describe(item, path));
                    bytes += path.size();
                    if (request.getPurge()) {
                        disposal.purge(item);
                    }
                }
            }
        }
        if (seen < rows.size() || seen == rowLimit) {
            page.setNext(rows.get(seen - 1).key());
        }
        return page.build();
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
                    Slot slot = paths.lastOf(PathWalk.fromRoot(path.substring(0, end)));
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

    /** Through deleted directories too, by the names that they had. */
    private ByteString pathOf(long directory) {
        ByteString path = ByteString.EMPTY;
        for (long number = directory; number != Defaults.ROOT_INODE; ) {
            Inode inode = Records.inode(reader, number);
            ByteString name = inode.isGone()
                    ? inode.stored().getLastName().getName()
                    : inode.place().name();
            path = SLASH.concat(name).concat(path);
            number = inode.home();
        }
        return path;
    }
}
