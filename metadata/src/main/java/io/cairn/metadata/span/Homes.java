package io.cairn.metadata.span;

import io.cairn.consensus.Key;
import io.cairn.consensus.Table;
import io.cairn.metadata.state.Tables;
import java.util.Arrays;
import java.util.List;

/** Which shard a table's rows belong to. */
public final class Homes {
    /** The rows besides its entry and its locator that live with an inode. Their keys start with its number. */
    public static final List<Table<?>> SATELLITES = List.of(
            Tables.ALIASES,
            Tables.XATTRS,
            Tables.LOCKS,
            Tables.TRUNCATES,
            Tables.RECOVERIES,
            Tables.UNREPORTED,
            Tables.CLAIMED_DIRECTORIES);

    enum Kind {
        /** Each shard has its own. */
        LOCAL,
        ENTRY,
        LOCATOR,
        SATELLITE,
        /** The shard that handed out the id which the key starts with. */
        BIRTH,
        /** The one that handed out the version which the key ends with. A scan gives the shard's own. */
        VERSION
    }

    private static final Kind[] KINDS = new Kind[256];

    static {
        Arrays.fill(KINDS, Kind.LOCAL);
        assign(Kind.ENTRY, List.of(Tables.ENTRIES));
        assign(Kind.LOCATOR, List.of(Tables.LOCATORS));
        assign(Kind.SATELLITE, SATELLITES);
        assign(Kind.BIRTH, List.of(Tables.LAYERS, Tables.MOVES, Tables.FAMILIES));
        assign(Kind.VERSION, List.of(Tables.TRASH, Tables.TRASH_QUEUES));
    }

    private Homes() {}

    static Kind of(Table<?> table) {
        return KINDS[table.id()];
    }

    /** Whether the lock of the inode that a key starts with covers the row. */
    static boolean followsInode(Table<?> table) {
        return of(table) == Kind.LOCATOR || of(table) == Kind.SATELLITE || table.id() == Tables.FORWARDS.id();
    }

    /** For a row that stays in the birth shard of this id. */
    static long idIn(Table<?> table, Key key) {
        if (of(table) == Kind.BIRTH) {
            return key.longAt(0);
        }
        long last = key.longAt(key.length() - Long.BYTES);
        return table.id() == Tables.TRASH.id() ? ~last : last;
    }

    private static void assign(Kind kind, List<Table<?>> tables) {
        tables.forEach(table -> KINDS[table.id()] = kind);
    }
}
