package io.cairn.manager;

import io.cairn.consensus.Codec;
import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Formats;

/** The version of the manager's tables. */
final class StoredFormat {
    static final Table<Long> VERSION = Table.uncached(Formats.VERSION_TABLE, Codec.LONG);

    private StoredFormat() {}

    /** Marks the tables of a new manager, and refuses those of another release. */
    static void establish(Leadership leadership) throws CairnException {
        Transaction transaction = leadership.begin();
        Long found = transaction.get(VERSION, Key.EMPTY);
        if (found == null) {
            transaction.put(VERSION, Key.EMPTY, Formats.TABLES);
            leadership.commit(transaction, _ -> {});
        } else {
            Formats.require("the manager's state", found, Formats.TABLES);
        }
    }
}
