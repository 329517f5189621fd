package io.cairn.metadata.state;

import static io.cairn.protocol.wire.ErrorCode.EIO;
import static io.cairn.protocol.wire.ErrorCode.ESTALE;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Filling;
import io.cairn.metadata.stored.Xattr;
import io.cairn.metadata.stored.XattrSet;
import io.cairn.protocol.Defaults;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads inodes and directory entries. It checks no permission. Names that a snapshot lacks yet throw {@link Unfilled}. */
public final class Tree {
    /** An entry of a directory. The inode's own place differs if this is not its first name. */
    public record Child(ByteString name, Inode inode) {}

    private final Reader reader;

    public Tree(Reader reader) {
        this.reader = reader;
    }

    public @Nullable Inode at(Place place) throws Refusal {
        EntryRecord entry = reader.get(Tables.ENTRIES, place.key());
        if (entry == null) {
            if (!isFilled(place)) {
                throw new Unfilled(place);
            }
            // A follower may have applied the filling between the two reads.
            entry = reader.get(Tables.ENTRIES, place.key());
        }
        return entry == null ? null : resolve(place, entry);
    }

    /** False if a snapshot has yet to take this name, or its absence, from its source. */
    public boolean isFilled(Place place) {
        Filling filling = reader.get(Tables.UNFILLED, Key.of(place.directory()));
        return filling == null
                || hasPassed(filling, place.name())
                || reader.get(Tables.FILLED_NAMES, place.key()) != null;
    }

    public static boolean hasPassed(Filling filling, ByteString name) {
        return ByteString.unsignedLexicographicalComparator().compare(name, filling.getThrough()) <= 0;
    }

    public @Nullable Inode find(long number) throws Refusal {
        Place place = reader.get(Tables.LOCATORS, Key.of(number));
        if (place == null) {
            return null;
        }
        EntryRecord entry = reader.get(Tables.ENTRIES, place.key());
        if (entry == null || entry.getAttributes().getInode() != number) {
            throw damaged(number);
        }
        return new Inode(place, entry);
    }

    /** For a number that a caller gave. */
    public Inode get(long number) throws Refusal {
        Inode inode = find(number);
        if (inode == null || inode.isGone()) {
            throw Refusal.of(ESTALE, "the file has been deleted");
        }
        return inode;
    }

    /** For a number that another record gave. */
    public Inode referenced(long number) throws Refusal {
        Inode inode = find(number);
        if (inode == null) {
            throw damaged(number);
        }
        return inode;
    }

    /** The root is its own parent. */
    public Inode parentOf(Inode inode) throws Refusal {
        return inode.number() == Defaults.ROOT_INODE
                ? inode
                : referenced(inode.place().directory());
    }

    /** Whether the directory is the ancestor, or lies below it. */
    public boolean isWithin(Inode directory, Inode ancestor) throws Refusal {
        Inode current = directory;
        while (current.number() != ancestor.number() && current.number() != Defaults.ROOT_INODE) {
            current = parentOf(current);
        }
        return current.number() == ancestor.number();
    }

    public List<Child> children(long directory, ByteString after, int limit) throws Refusal {
        Filling filling = reader.get(Tables.UNFILLED, Key.of(directory));
        List<Row<EntryRecord>> rows =
                reader.scan(Tables.ENTRIES, Key.of(directory), new Place(directory, after).key(), limit);
        if (filling != null && (rows.size() < limit || !hasPassed(filling, nameOf(rows.getLast())))) {
            throw new Unfilled(new Place(directory, ByteString.EMPTY));
        }
        List<Child> children = new ArrayList<>(rows.size());
        for (Row<EntryRecord> row : rows) {
            ByteString name = nameOf(row);
            children.add(new Child(name, resolve(new Place(directory, name), row.value())));
        }
        return children;
    }

    /** A file's names other than its first, in order. */
    public Stream<Place> aliases(long number) {
        return Paging.all(reader, Tables.ALIASES, Key.of(number)).map(Tree::aliasIn);
    }

    /** A page of those. */
    public List<Place> aliases(long number, @Nullable Place after, int limit) {
        return reader
                .scan(Tables.ALIASES, Key.of(number), after == null ? null : aliasKey(number, after), limit)
                .stream()
                .map(Tree::aliasIn)
                .toList();
    }

    public List<Xattr> xattrs(Inode inode) throws Refusal {
        if (!inode.attributes().getHasXattrs()) {
            return List.of();
        }
        XattrSet set = reader.get(Tables.XATTRS, Key.of(inode.number()));
        if (set == null) {
            throw damaged(inode.number());
        }
        return set.getXattrsList();
    }

    public static ByteString nameOf(Row<EntryRecord> entry) {
        return ByteString.copyFrom(entry.key().bytesFrom(Long.BYTES));
    }

    public static Key aliasKey(long number, Place place) {
        return Key.of(number).and(place.toBytes());
    }

    private Inode resolve(Place place, EntryRecord entry) throws Refusal {
        return entry.hasAliasOf() ? referenced(entry.getAliasOf()) : new Inode(place, entry);
    }

    private static Place aliasIn(Row<?> row) {
        return Place.fromBytes(row.key().bytesFrom(Long.BYTES));
    }

    private static Refusal damaged(long number) {
        return new Refusal(EIO, "the record of inode " + number + " is missing. Run 'cairn fsck'.");
    }
}
