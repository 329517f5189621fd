package io.cairn.storage.store.disk;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Takes transactions through the journal and generations through their checkpoints, on the event loop.
 *
 * <p>A checkpoint changes data files in place. So it waits while its generation is held: by a transaction that is not
 * yet durable, or by a read that must still see the files as they were.
 */
final class Pipeline implements Closeable {
    private final Contents contents;
    private final DataDirectory data;
    private final Index index;
    private final Supervisor supervisor;
    private final Tuning tuning;
    private final JournalWriter writer;
    private final ScheduledExecutorService checkpointThread =
            Executors.newSingleThreadScheduledExecutor(Supervisor.threads("checkpoint"));

    private record Unsynced(long generation, Runnable onDurable) {}

    private final Queue<Unsynced> unsynced = new ArrayDeque<>();
    private final Queue<Runnable> unanswered = new ArrayDeque<>();
    private final Map<Long, Integer> holdsByGeneration = new HashMap<>();
    private boolean checkpointRunning;
    private boolean journalHasGrown;

    Pipeline(
            Contents contents, DataDirectory data, Index index, Journal journal, Supervisor supervisor, Tuning tuning) {
        this.contents = contents;
        this.data = data;
        this.index = index;
        this.supervisor = supervisor;
        this.tuning = tuning;
        this.writer = new JournalWriter(journal, data, supervisor, this::onDurable);
    }

    void startTimer() {
        long interval = tuning.checkpointInterval().toMillis();
        var _ = checkpointThread.scheduleWithFixedDelay(
                () -> supervisor.post(this::onTimer), interval, interval, TimeUnit.MILLISECONDS);
    }

    void submit(Transaction transaction, Runnable onDurable) {
        writer.submit(transaction);
        unsynced.add(new Unsynced(hold(), onDurable));
        contents.open().endCommit();
        sealIfFull();
    }

    boolean isIdle() {
        return unsynced.isEmpty() && unanswered.isEmpty();
    }

    /** Holds the open generation, and gives the number to {@link #release}. */
    long hold() {
        long generation = contents.open().number;
        holdsByGeneration.merge(generation, 1, Integer::sum);
        return generation;
    }

    void release(long generation) {
        holdsByGeneration.computeIfPresent(generation, (_, holds) -> holds == 1 ? null : holds - 1);
        checkpointIfReady();
    }

    /** Checkpoints everything, so that the next start has nothing to replay. No read may be running. */
    @Override
    public void close() throws IOException {
        checkpointThread.close();
        writer.close();
        Generation sealed = contents.sealed();
        if (sealed != null && !checkpointRunning) {
            checkpoint(sealed);
        }
        if (!contents.open().isEmpty()) {
            checkpoint(contents.open());
        }
    }

    private void onDurable(int transactions) {
        for (int i = 0; i < transactions; i++) {
            Unsynced synced = unsynced.remove();
            unanswered.add(synced.onDurable());
            release(synced.generation());
        }
        answer();
    }

    /** Callers bound what they have in flight, so not answering is what stops memory and the journal from growing. */
    private void answer() {
        try {
            while (canAnswer()) {
                unanswered.remove().run();
            }
        } finally {
            if (canAnswer()) {
                // A callback threw, which must not strand those behind it.
                supervisor.post(this::answer);
            }
        }
    }

    private boolean canAnswer() {
        return !unanswered.isEmpty()
                && supervisor.isRunning()
                && contents.open().weight() < 2 * tuning.generationWeight();
    }

    private void onTimer() {
        if (contents.sealed() != null) {
            return;
        }
        if (!contents.open().isEmpty()) {
            seal();
        } else if (journalHasGrown) {
            journalHasGrown = false;
            writer.shrinkJournal(contents.open().number - 1);
        }
    }

    private void sealIfFull() {
        if (contents.sealed() == null && contents.open().weight() >= tuning.generationWeight()) {
            seal();
        }
    }

    private void seal() {
        contents.seal();
        journalHasGrown = true;
        checkpointIfReady();
    }

    private void checkpointIfReady() {
        Generation sealed = contents.sealed();
        if (sealed != null && !checkpointRunning && !holdsByGeneration.containsKey(sealed.number)) {
            checkpointRunning = true;
            checkpointThread.execute(() -> {
                if (checkpoint(sealed)) {
                    supervisor.post(this::onCheckpointed);
                }
            });
        }
    }

    private boolean checkpoint(Generation generation) {
        return supervisor.attempt(() -> Checkpoint.write(generation, data, index, supervisor::noteSync));
    }

    private void onCheckpointed() {
        checkpointRunning = false;
        contents.dropSealed();
        sealIfFull();
        answer();
    }
}
