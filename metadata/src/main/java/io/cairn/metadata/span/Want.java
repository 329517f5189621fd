package io.cairn.metadata.span;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.consensus.Table;
import io.cairn.metadata.stored.Unit;
import org.jspecify.annotations.Nullable;

/** Something that a try needs of another shard. */
public record Want(int shard, Unit unit) {
    public static Want inode(int shard, long number, Unit.Grip grip) {
        return new Want(
                shard,
                Unit.newBuilder().setInode(number).setGrip(grip).setExact(true).build());
    }

    public static Want row(int shard, Table<?> table, Key key, Unit.Grip grip) {
        return new Want(
                shard,
                Unit.newBuilder()
                        .setRow(Rows.key(table, key))
                        .setGrip(grip)
                        .setExact(true)
                        .build());
    }

    /** A lock is on all the rows with the prefix, whatever the page has of them. */
    public static Want page(int shard, Table<?> table, long prefix, @Nullable Key after, int limit, Unit.Grip grip) {
        Unit.Page.Builder page = Unit.Page.newBuilder()
                .setTable(table.id())
                .setPrefix(prefix)
                .setAfter(after == null ? ByteString.EMPTY : Rows.bytes(after))
                .setLimit(limit);
        return new Want(
                shard,
                Unit.newBuilder().setPage(page).setGrip(grip).setExact(true).build());
    }

    /** The same, but a copy will do for a directory. */
    Want orShape() {
        return new Want(shard, unit.toBuilder().clearExact().build());
    }

    /** The same thing, however it is asked for. */
    Want address() {
        Unit.Builder address = unit.toBuilder().clearGrip().clearExact();
        if (unit.hasPage()) {
            address.getPageBuilder().clearLimit();
        }
        return new Want(shard, address.build());
    }

    /** The inode, or the number that the keys start with. */
    long subject() {
        return switch (unit.getWhatCase()) {
            case INODE, WHAT_NOT_SET -> unit.getInode();
            case ROW -> Rows.subjectOf(Rows.keyOf(unit.getRow()));
            case PAGE -> unit.getPage().getPrefix();
        };
    }
}
