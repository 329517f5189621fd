package io.cairn.metadata.backup;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.span.Rows;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Finish;
import io.cairn.metadata.stored.Intent;
import io.cairn.metadata.stored.RowValue;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Restores all shards together. A backup has them as a crash would have left them, so the transactions between them are
 * first brought to their end. Only then is every inode in one place, where {@link ShardRestoration} finds it.
 */
public final class NamespaceRestoration {
    private static final int PAGE = 64;

    private NamespaceRestoration() {}

    /** Each shard's counter of ids goes on from {@code firstId}. */
    public static void run(RestoredShards shards, long firstId, ShardRestoration.Storage storage) throws IOException {
        for (int id = 1; id <= shards.count(); id++) {
            for (Row<Finish> decided = takeDecided(shards, id); decided != null; decided = takeDecided(shards, id)) {
                Finish finish = decided.value();
                shards.commit((int) decided.key().longAt(0), transaction -> finish(transaction, finish));
            }
        }
        for (int id = 1; id <= shards.count(); id++) {
            boolean more = true;
            while (more) {
                more = shards.commit(id, NamespaceRestoration::abortSome);
            }
            ShardRestoration shard = new ShardRestoration(id, firstId, storage);
            do {
                RoutedLayers layers = new RoutedLayers(id, shards);
                more = shards.commit(id, transaction -> shard.step(layers.over(transaction)));
                layers.send();
            } while (more);
        }
    }

    private static @Nullable Row<Finish> takeDecided(RestoredShards shards, int id) throws IOException {
        List<Row<Finish>> first = shards.commit(id, transaction -> {
            List<Row<Finish>> rows = transaction.scan(Tables.OUTBOX, Key.EMPTY, null, 1);
            rows.forEach(row -> transaction.delete(Tables.OUTBOX, row.key()));
            return rows;
        });
        return first.isEmpty() ? null : first.getFirst();
    }

    /** Returns whether the participant had yet to apply it. */
    private static boolean finish(Transaction transaction, Finish finish) {
        Key ticket = Key.of(finish.getTicket());
        Intent intent = transaction.get(Tables.INTENTS, ticket);
        if (intent == null) {
            return false;
        }
        transaction.delete(Tables.INTENTS, ticket);
        List<RowValue> kept = finish.getWritesList().stream()
                .filter(write -> ShardRestoration.keeps(write.getRow().getTable()))
                .toList();
        Rows.apply(transaction, intent, kept);
        return true;
    }

    /** The locks that are left belong to transactions that were never decided. */
    private static boolean abortSome(Transaction transaction) {
        List<Row<Intent>> intents = transaction.scan(Tables.INTENTS, Key.EMPTY, null, PAGE);
        intents.forEach(row -> transaction.delete(Tables.INTENTS, row.key()));
        return !intents.isEmpty();
    }
}
