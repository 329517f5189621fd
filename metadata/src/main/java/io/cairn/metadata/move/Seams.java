package io.cairn.metadata.move;

import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;

/**
 * Lists the directories at which a shard meets others: those of other shards under which it has anything, and its own
 * that are split or pinned. The list may have more, which the {@link Sweep} takes out.
 */
final class Seams {
    private Seams() {}

    static void note(Transaction transaction, long directory) {
        if (transaction.get(Tables.SEAMS, Key.of(directory)) == null) {
            noteBlindly(transaction, directory);
        }
    }

    static void noteBlindly(Transaction transaction, long directory) {
        transaction.put(Tables.SEAMS, Key.of(directory), Empty.getDefaultInstance());
    }

    static void inodePlaced(Transaction transaction, Place place) {
        if (place.directory() > 0 && transaction.get(Tables.LOCATORS, Key.of(place.directory())) == null) {
            note(transaction, place.directory());
        }
    }

    static void entryStored(Transaction transaction, EntryRecord entry) {
        if (entry.hasPartition() || entry.getPolicy().hasPin()) {
            note(transaction, entry.getAttributes().getInode());
        }
    }
}
