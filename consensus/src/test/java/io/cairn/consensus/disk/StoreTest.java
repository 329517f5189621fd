package io.cairn.consensus.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.consensus.Codec;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.consensus.leader.Leader;
import io.cairn.consensus.leader.StoreReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.ratis.server.protocol.TermIndex;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreTest {
    private static final Table<Long> TABLE = Table.uncached(255, Codec.LONG);

    private final RocksOptions options = new RocksOptions();
    private final Queue<Runnable> background = new ArrayDeque<>();
    private Path directory;
    private RocksStore store;
    private Checkpoints checkpoints;
    private Reader reader;
    private long index;

    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        directory = Files.createDirectory(root.resolve("checkpoints"));
        store = new RocksStore(root.resolve("state"), options, background::add);
        checkpoints = new Checkpoints(directory, store);
        checkpoints.restoreLatest();
        reader = new StoreReader(store);
    }

    @AfterEach
    void close() {
        store.close();
        options.close();
    }

    @Test
    void scansCrossMassDeletesAndHaveThemSweptAway() {
        apply(transaction -> LongStream.range(0, 20_000).forEach(key -> transaction.put(TABLE, Key.of(key), key)));
        apply(transaction -> LongStream.range(1, 19_999).forEach(key -> transaction.delete(TABLE, Key.of(key))));

        Runnable scan = () -> assertThat(reader.scan(TABLE, Key.EMPTY, null, 9))
                .map(Row::value)
                .containsExactly(0L, 19_999L);
        while (background.isEmpty()) {
            scan.run();
        }
        background.remove().run();
        for (int i = 0; i < 1000; i++) {
            scan.run();
        }

        assertThat(background).isEmpty();
    }

    @Test
    void aRestartFindsTheLatestCheckpointAndDropsAnUnfinishedOne() throws IOException {
        checkpointAfterPutting(1);
        checkpointAfterPutting(2);
        apply(transaction -> transaction.put(TABLE, Key.EMPTY, 3L));
        store.checkpointTo(directory.resolve("draft"));

        Checkpoints restarted = new Checkpoints(directory, store);
        restarted.load();

        assertThat(restarted.restoreLatest()).isEqualTo(TermIndex.valueOf(7, 2));
        assertThat(reader.get(TABLE, Key.EMPTY)).isEqualTo(2);
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("1-7", "2-7");
    }

    @Test
    void threeCheckpointsAreKeptAndMoreForAFollowerThatIsCatchingUp() throws IOException {
        for (long value = 1; value <= 5; value++) {
            checkpointAfterPutting(value);
        }

        assertThat(checkpoints.trim(1)).isNegative();
        assertThat(directory.toFile().list()).hasSize(5);
        assertThat(checkpoints.trim(5)).isEqualTo(4);
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("3-7", "4-7", "5-7");
    }

    @Test
    void aCheckpointThatArrivedIncompleteIsRefused(@TempDir Path incoming) {
        apply(transaction -> transaction.put(TABLE, Key.EMPTY, 1L));
        store.checkpointTo(incoming.resolve("received"));

        assertThatThrownBy(() -> checkpoints.adopt(incoming.resolve("received"), 1 << 30))
                .hasMessageContaining("of 1073741824 bytes");
        assertThat(checkpoints.latest()).isNull();
    }

    @Test
    void readingAClosedStoreIsAnErrorNotACrash() {
        store.close();

        assertThatThrownBy(() -> reader.get(TABLE, Key.EMPTY)).isInstanceOf(UncheckedIOException.class);
    }

    private void checkpointAfterPutting(long value) throws IOException {
        apply(transaction -> transaction.put(TABLE, Key.EMPTY, value));
        checkpoints.take();
    }

    private void apply(Consumer<Transaction> decision) {
        Leader leader = new Leader(
                7, store, changes -> store.apply(changes, TermIndex.valueOf(7, ++index)), Runnable::run, () -> 0);
        Transaction transaction = leader.begin();
        decision.accept(transaction);
        leader.commit(transaction, _ -> {});
    }
}
