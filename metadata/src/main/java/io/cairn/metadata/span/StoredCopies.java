package io.cairn.metadata.span;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.ShapeCopy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The shard's copies of shape on disk, for its next leader and for stale reads. One goes in the commit that acknowledges
 * its drop, so none is ever out of date.
 */
final class StoredCopies {
    private StoredCopies() {}

    static List<Foreign> first(Reader reader, int limit) {
        return reader.scan(Tables.SHAPES, Key.EMPTY, null, limit).stream()
                .map(row -> decode(row.value()))
                .toList();
    }

    static @Nullable Foreign find(Reader reader, long directory) {
        ShapeCopy copy = reader.get(Tables.SHAPES, Key.of(directory));
        return copy == null ? null : decode(copy);
    }

    static @Nullable Foreign at(Reader reader, Key place) {
        Long directory = reader.get(Tables.SHAPE_PLACES, place);
        return directory == null ? null : find(reader, directory);
    }

    static void put(Transaction transaction, Foreign copy) {
        Inode directory = copy.inode();
        transaction.put(
                Tables.SHAPES,
                Key.of(directory.number()),
                ShapeCopy.newBuilder()
                        .setShard(copy.shard())
                        .setEntry(Rows.encode(Tables.ENTRIES, directory.place().key(), directory.stored()))
                        .build());
        transaction.put(Tables.SHAPE_PLACES, directory.place().key(), directory.number());
    }

    static void delete(Transaction transaction, long directory) {
        Foreign copy = find(transaction, directory);
        if (copy != null) {
            transaction.delete(Tables.SHAPES, Key.of(directory));
            transaction.delete(Tables.SHAPE_PLACES, copy.inode().place().key());
        }
    }

    private static Foreign decode(ShapeCopy copy) {
        return new Foreign(copy.getShard(), Rows.inodeIn(copy.getEntry()), Foreign.Basis.COPY, 0);
    }
}
