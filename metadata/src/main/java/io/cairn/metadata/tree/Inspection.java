package io.cairn.metadata.tree;

import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.ErrorCode.EIO;
import static io.cairn.protocol.wire.ErrorCode.ESTALE;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.metadata.content.Reservations;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.span.Want;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Paging;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Unit;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.FindRetired;
import io.cairn.protocol.wire.InodePage;
import io.cairn.protocol.wire.Layer;
import io.cairn.protocol.wire.LayerPage;
import io.cairn.protocol.wire.Retired;
import io.cairn.protocol.wire.ScanInodes;
import io.cairn.protocol.wire.ScanLayers;
import io.cairn.protocol.wire.ScannedInode;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What fsck and the sweep ask. It reports damage where it can, and does not stop at it. */
public final class Inspection {
    private static final int MAX_PAGE = 512;
    private static final int MAX_CONTENTS = 4096;
    private static final int MAX_PATH_BYTES = 1 << 20;
    private static final int ALIASES_AT_ONCE = 1024;
    private static final ByteString SLASH = ByteString.copyFromUtf8("/");

    private final Reader reader;

    private final SpanningTransaction span;
    private final Ids ids;
    private final Tree tree;

    public Inspection(Reader reader, SpanningTransaction span, Ids ids) {
        this.span = span;
        this.ids = ids;
        this.reader = reader;

        this.tree = new Tree(reader);
    }

    public InodePage scan(ScanInodes request) throws Refusal {
        int limit = Paging.limit(request.getLimit(), MAX_PAGE);
        List<Row<Place>> rows = request.getWithOrphans()
                ? reader.scan(Tables.LOCATORS, Key.EMPTY, Key.of(request.getAfter()), limit + 1)
                : named(request.getAfter(), limit + 1);
        fetchNames(rows.stream().limit(limit).map(Row::value).toList());
        SortedMap<Long, ScannedInode.Builder> found = new TreeMap<>();
        if (request.getWithForwards()) {
            for (Row<Long> row : reader.scan(Tables.FORWARDS, Key.EMPTY, Key.of(request.getAfter()), limit + 1)) {
                long number = row.key().longAt(0);
                found.put(number, numbered(number).setMovedTo(row.value().intValue()));
            }
        }
        rows.stream()
                .limit(limit)
                .forEach(
                        row -> found.put(row.key().longAt(0), describe(row.key().longAt(0), row.value())));
        InodePage.Builder page = InodePage.newBuilder()
                .setMore(rows.size() > limit || found.size() > limit)
                .setNextId(ids.peek(reader));
        found.values().stream().limit(limit).forEach(page::addInodes);
        return page.build();
    }

    public LayerPage layers(ScanLayers request) throws Refusal {
        int limit = Paging.limit(request.getLimit(), MAX_PAGE);
        List<Row<Layer>> rows = reader.scan(Tables.LAYERS, Key.EMPTY, Key.of(request.getAfter()), limit + 1);
        LayerPage.Builder page = LayerPage.newBuilder().setMore(rows.size() > limit);
        rows.stream().limit(limit).forEach(row -> page.addLayers(row.value()));
        return page.build();
    }

    /** At least so many locators, if there are, of inodes that are no orphans. */
    private List<Row<Place>> named(long after, int count) {
        List<Row<Place>> named = new ArrayList<>();
        Key cursor = Key.of(after);
        while (named.size() < count) {
            List<Row<Place>> rows = reader.scan(Tables.LOCATORS, Key.EMPTY, cursor, count);
            rows.stream().filter(row -> !row.value().isOrphan()).forEach(named::add);
            if (rows.size() < count) {
                break;
            }
            cursor = rows.getLast().key();
        }
        return named;
    }

    public ByteString pathOf(long number) throws Refusal {

        return pathIn(tree, number);
    }

    public static ByteString pathIn(Tree tree, long number) throws Refusal {
        ByteString path = ByteString.EMPTY;
        for (Inode inode = tree.get(number); inode.number() != Defaults.ROOT_INODE; inode = tree.parentOf(inode)) {
            if (inode.place().isOrphan()) {
                throw Refusal.of(ESTALE, "the file has been deleted");
            }
            path = SLASH.concat(inode.place().name()).concat(path);
            if (path.size() > MAX_PATH_BYTES) {
                throw new Refusal(EIO, "the root does not reach inode " + number + " by any path of under 1 MiB");
            }
        }
        return path.isEmpty() ? SLASH : path;
    }

    /** A layer that is in use has the number of its file's inode, or else a record. */
    public Retired retired(FindRetired request) throws Refusal {

        List<Long> contents = request.getContentsList();
        if (contents.size() > MAX_CONTENTS) {
            throw Refusal.of(EINVAL, "at most " + MAX_CONTENTS + " content ids can be asked about at once");
        }
        Retired.Builder result = Retired.newBuilder();
        for (long id : contents) {
            if (!ids.wasHandedOut(reader, id)) {
                result.addUnknown(id);
            } else if (reader.get(Tables.FORWARDS, Key.of(id)) == null
                    && reader.get(Tables.LOCATORS, Key.of(id)) == null
                    && reader.get(Tables.LAYERS, Key.of(id)) == null
                    && !Reservations.isReserved(reader, id)) {
                result.addRetired(id);
            }
        }
        return result.build();
    }

    private static ScannedInode.Builder numbered(long number) {
        return ScannedInode.newBuilder().setAttributes(Attributes.newBuilder().setInode(number));
    }

    private ScannedInode.Builder describe(long number, Place place) {
        ScannedInode.Builder scanned = numbered(number).setDirectory(place.directory());
        EntryRecord entry = reader.get(Tables.ENTRIES, place.key());
        if (entry == null || entry.getAttributes().getInode() != number) {
            return scanned;
        }
        Inode inode = new Inode(place, entry);
        if (inode.isFile()) {
            scanned.setContent(inode.content());
        }
        span.requireExact(inode);
        return scanned.setAttributes(inode.attributes())
                .setNames((isNamedAt(place, number) ? 1 : 0) + countAliases(number));
    }

    private int countAliases(long number) {
        int count = 0;
        List<Place> page = tree.aliases(number, null, ALIASES_AT_ONCE);
        while (!page.isEmpty()) {
            fetchNames(page);
            for (Place place : page) {
                EntryRecord entry = storedAt(place);
                count += entry != null && entry.getAliasOf() == number ? 1 : 0;
            }
            page = tree.aliases(number, page.getLast(), ALIASES_AT_ONCE);
        }
        return count;
    }

    /** For the place where this shard keeps the inode's record. */
    private boolean isNamedAt(Place place, long number) {
        if (span.shardOfName(place) == span.shard()) {
            return true;
        }
        EntryRecord entry = storedAt(place);
        return entry != null && entry.getStub().getInode() == number;
    }

    private @Nullable EntryRecord storedAt(Place place) {
        return span.at(span.shardOfName(place)).get(Tables.ENTRIES, place.key());
    }

    private void fetchNames(List<Place> places) {
        if (!span.isAlone()) {
            span.require(places.stream()
                    .map(place -> Want.row(span.shardOfName(place), Tables.ENTRIES, place.key(), Unit.Grip.PEEK))
                    .toList());
        }
    }
}
