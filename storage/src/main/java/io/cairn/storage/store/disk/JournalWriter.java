package io.cairn.storage.store.disk;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;

/** The thread that makes transactions durable, in order. All that arrive during one sync share the next. */
final class JournalWriter implements Closeable {
    private static final int FULL_FRAME = 4 << 20;

    private final Journal journal;
    private final DataDirectory data;
    private final Supervisor supervisor;
    private final IntConsumer onDurable;
    private final Queue<Transaction> waiting = new ConcurrentLinkedQueue<>();
    private final ExecutorService thread = Executors.newSingleThreadExecutor(Supervisor.threads("journal"));

    /** Tells {@code onDurable}, on the loop, how many more transactions have become durable. */
    JournalWriter(Journal journal, DataDirectory data, Supervisor supervisor, IntConsumer onDurable) {
        this.journal = journal;
        this.data = data;
        this.supervisor = supervisor;
        this.onDurable = onDurable;
    }

    /** Takes the transaction over, and releases it. */
    void submit(Transaction transaction) {
        waiting.add(transaction);
        thread.execute(this::writeBatch);
    }

    void shrinkJournal(long checkpointed) {
        thread.execute(() -> supervisor.attempt(() -> journal.shrink(checkpointed)));
    }

    /** Waits for all submitted transactions. */
    @Override
    public void close() throws IOException {
        thread.close();
        journal.close();
    }

    private void writeBatch() {
        List<Transaction> batch = takeBatch();
        if (batch.isEmpty()) {
            return;
        }
        if (supervisor.attempt(() -> makeDurable(batch))) {
            int count = batch.size();
            supervisor.post(() -> onDurable.accept(count));
        }
        batch.forEach(Transaction::release);
    }

    private List<Transaction> takeBatch() {
        List<Transaction> batch = new ArrayList<>();
        long size = 0;
        for (Transaction next = waiting.peek(); next != null && size < FULL_FRAME; next = waiting.peek()) {
            if (!batch.isEmpty() && next.generation != batch.getFirst().generation) {
                break;
            }
            batch.add(waiting.remove());
            size += next.encodedSize();
        }
        return batch;
    }

    private void makeDurable(List<Transaction> batch) throws IOException {
        Set<DataFile> files = new LinkedHashSet<>();
        batch.forEach(transaction -> files.addAll(transaction.writtenInPlace));
        if (!files.isEmpty()) {
            sync(files);
        }
        journal.append(batch);
        supervisor.noteSync();
    }

    private void sync(Set<DataFile> files) throws IOException {
        // Started together, the files share the device's queue and the file system's next commit.
        files.forEach(DataFile::startWriteback);
        List<Long> newNames = new ArrayList<>();
        for (DataFile file : files) {
            file.sync();
            supervisor.noteSync();
            if (file.claimNameSync()) {
                newNames.add(file.id());
            }
        }
        data.syncNames(newNames);
    }
}
