package io.cairn.consensus.leader;

import io.cairn.consensus.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The transactions that share one log entry. Of several writes to a row, it carries only the last. */
final class Batch {
    private static final Logger LOG = LoggerFactory.getLogger(Batch.class);

    private final long sequence;
    private final Map<Address, Write> writes = new HashMap<>();
    private final List<Consumer<Outcome>> callbacks = new ArrayList<>();
    private long bytes;

    Batch(long sequence) {
        this.sequence = sequence;
    }

    long sequence() {
        return sequence;
    }

    Map<Address, Write> writes() {
        return writes;
    }

    /** At least the size of the encoded writes. */
    long bytes() {
        return bytes;
    }

    void add(Map<Address, Write> added, long size) {
        added.values().forEach(write -> write.joinBatch(sequence));
        writes.putAll(added);
        bytes += size;
    }

    void await(Consumer<Outcome> callback) {
        callbacks.add(callback);
    }

    int waiting() {
        return callbacks.size();
    }

    void finish(Outcome outcome) {
        for (Consumer<Outcome> callback : callbacks) {
            try {
                callback.accept(outcome);
            } catch (RuntimeException e) {
                LOG.error("A commit's callback failed; the others of its batch still run", e);
            }
        }
        callbacks.clear();
    }
}
