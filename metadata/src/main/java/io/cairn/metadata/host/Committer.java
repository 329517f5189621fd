package io.cairn.metadata.host;

import io.cairn.consensus.Transaction;
import java.util.function.Consumer;

/** Commits a term's transactions, and then does what each has made possible. */
@FunctionalInterface
public interface Committer {
    /** {@code then} is told whether it succeeded. */
    void commit(Transaction transaction, Consumer<Boolean> then);
}
