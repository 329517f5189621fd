package io.cairn.manager;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Codec;
import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.LeadershipListener;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.consensus.memory.MemoryGroup;
import io.cairn.protocol.watch.Events;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StoredFormatTest {
    private static final Codec<byte[]> BYTES = Codec.of(bytes -> bytes, bytes -> bytes);

    private final MemoryGroup raft = MemoryGroup.automatic("node1", () -> 0);

    @AutoClose
    private final ScheduledExecutorService loop = Executors.newSingleThreadScheduledExecutor();

    @Test
    void aNewManagerMarksItsTables() throws Exception {
        whenIdle(this::startManager);

        assertThat(whenIdle(() -> raft.staleReader().get(StoredFormat.VERSION, Key.EMPTY)))
                .isEqualTo(1);
        assertThat(whenIdle(this::tablesInUse)).hasSizeGreaterThan(1);
    }

    @Test
    void newerTablesAreRefusedByNameAndLeftAlone() throws Exception {
        raft.start(loop, new NewerManager());
        whenIdle(() -> loop.submit(raft::depose));
        List<String> events = new CopyOnWriteArrayList<>();
        Runnable stopListening = Events.listen(event -> events.add(event.getMessage()));
        try {
            whenIdle(this::startManager);

            assertThat(whenIdle(this::tablesInUse)).containsExactly(StoredFormat.VERSION.id());
            assertThat(events).anyMatch(event -> event.contains("has format 2, and this Cairn reads 1"));
        } finally {
            stopListening.run();
        }
    }

    private Manager startManager() {
        return Manager.start(new Manager.Settings("node1", List.of(), FakeCluster.GRACE, () -> 0), raft, loop);
    }

    private List<Integer> tablesInUse() {
        return IntStream.rangeClosed(1, 255)
                .filter(id -> !raft.staleReader()
                        .scan(Table.uncached(id, BYTES), Key.EMPTY, null, 1)
                        .isEmpty())
                .boxed()
                .toList();
    }

    /** Each task queues the next, so a few turns of the loop see an election and its commits through. */
    private <T> T whenIdle(Callable<T> task) throws Exception {
        for (int turn = 0; turn < 20; turn++) {
            loop.submit(() -> {}).get();
        }
        return loop.submit(task).get();
    }

    private static final class NewerManager implements LeadershipListener {
        @Override
        public void gained(Leadership leadership) {
            Transaction transaction = leadership.begin();
            transaction.put(StoredFormat.VERSION, Key.EMPTY, 2L);
            leadership.commit(transaction, _ -> {});
        }

        @Override
        public void lost() {}
    }
}
