package io.cairn.metadata.backup;

import io.cairn.consensus.Transaction;
import java.io.IOException;

/** The shards' rows from a backup, which a restore works on before any shard runs. */
public interface RestoredShards {
    /** One transaction's work. */
    interface Change<T> {
        T make(Transaction transaction) throws IOException;
    }

    /** They are numbered from 1. */
    int count();

    /** Returns what the change gave, once it is durable. A change may call this for another shard. */
    <T> T commit(int shard, Change<T> change) throws IOException;
}
