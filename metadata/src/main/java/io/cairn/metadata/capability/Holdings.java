package io.cairn.metadata.capability;

import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Tables;
import java.util.List;

/** The index of the inodes on which a session has claims or locks. */
public final class Holdings {
    private static final long CLAIM = 0;
    private static final long LOCKS = 1;

    /** A session's claim on an inode, or else its locks there. */
    public record Holding(boolean isClaim, long inode) {}

    private Holdings() {}

    /** Claims come first, so that nobody gets an ended session's lock while its writes still count. */
    public static List<Holding> first(Reader reader, long session, int limit) {
        return reader.scan(Tables.HELD, Key.of(session), null, limit).stream()
                .map(row -> of(row.key()))
                .toList();
    }

    public static Holding of(Key key) {
        return new Holding(key.longAt(Long.BYTES) == CLAIM, key.longAt(2 * Long.BYTES));
    }

    static void noteClaim(Transaction transaction, long session, long inode, boolean held) {
        note(transaction, Tables.HELD, Key.of(session, CLAIM).and(inode), held);
    }

    static void noteLocks(Transaction transaction, long session, long inode, boolean held) {
        note(transaction, Tables.HELD, Key.of(session, LOCKS).and(inode), held);
    }

    static void note(Transaction transaction, Table<Empty> index, Key key, boolean present) {
        if (present) {
            transaction.put(index, key, Empty.getDefaultInstance());
        } else {
            transaction.delete(index, key);
        }
    }
}
