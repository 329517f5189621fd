package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Codec;
import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.LeadershipListener;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.consensus.memory.MemoryGroup;
import io.cairn.metadata.backup.NamespaceRestoration;
import io.cairn.metadata.backup.RestoredShards;
import io.cairn.metadata.backup.ShardRestoration;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.Layer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NamespaceRestorationTest {
    private static final Codec<byte[]> BYTES = Codec.of(bytes -> bytes, bytes -> bytes);
    private static final long FIRST_ID = 1L << 40;

    @Test
    void aBackupAtAnyStepOfARenameHasTheFileOnceAndFrozenAtItsBirthShard() throws IOException {
        Set<String> outcomes = new TreeSet<>();
        boolean underWay = true;
        for (int steps = 0; underWay; steps++) {
            ClusterScenario scenario = ClusterScenario.spread("""
                @3 reserve_content { pool: 1 count: 1 }
                create /c/old content { id: $c0 layout { pool: 1 object_size: 65536 } size: 5 written { end: 1 } }
                place /c/old 2
                wait 1
                """);
            long file = scenario.inodeAt("/c/old");
            var _ = scenario.client("root")
                    .send(1, Commands.parse("mv /c/old /a/new").build());
            for (int step = 0; step < steps && underWay; step++) {
                underWay = scenario.cluster.step();
            }
            Copies copies = new Copies(scenario.cluster, 4);

            NamespaceRestoration.run(copies, FIRST_ID, _ -> List.of());

            Row<EntryRecord> record = only(copies.rows(
                    Tables.ENTRIES, row -> row.value().getAttributes().getInode() == file));
            Row<EntryRecord> name = only(
                    copies.rows(Tables.ENTRIES, row -> row.value().getStub().getInode() == file));
            Inode inode = new Inode(Place.fromBytes(record.key().bytesFrom(0)), record.value());
            assertThat(name.key()).as("step %d", steps).isEqualTo(record.key());
            assertThat(inode.content().getSharedCount()).isOne();
            assertThat(copies.rows(Tables.LAYERS, row -> row.value().getId() == file))
                    .hasSize(1);
            assertThat(copies.<Layer>commit(3, rows -> rows.get(Tables.LAYERS, Key.of(file)))
                            .getRunsCount())
                    .isOne();
            assertThat(copies.rows(Tables.INTENTS, _ -> true)).isEmpty();
            assertThat(copies.rows(Tables.OUTBOX, _ -> true)).isEmpty();
            assertThat(copies.<Long>commit(4, new Ids(4)::peek)).isGreaterThan((3L << Births.COUNTER_BITS) + FIRST_ID);
            outcomes.add(inode.place().name().toStringUtf8());
        }
        assertThat(outcomes).containsExactly("new", "old");
    }

    private static <T> T only(List<T> found) {
        assertThat(found).hasSize(1);
        return found.getFirst();
    }

    /** What a cluster's shards have committed, and empty shards after those. */
    private static final class Copies implements RestoredShards, LeadershipListener {
        private final List<Leadership> leaders = new ArrayList<>();
        private final List<MemoryGroup> groups = new ArrayList<>();

        Copies(TestCluster cluster, int count) throws IOException {
            for (int id = 1; id <= count; id++) {
                groups.add(new MemoryGroup("node", () -> 0));
                groups.getLast().start(Runnable::run, this);
                groups.getLast().elect();
                if (id <= cluster.shards.size()) {
                    Reader source = cluster.shard(id).group.staleReader();
                    commit(id, target -> copy(source, target));
                    groups.getLast().elect(); // A leader keeps values as they were put, and these were bytes.
                }
            }
        }

        private static boolean copy(Reader source, Transaction target) {
            IntStream.rangeClosed(1, 255)
                    .filter(ShardRestoration::keeps)
                    .mapToObj(id -> Table.uncached(id, BYTES))
                    .forEach(table -> source.scan(table, Key.EMPTY, null, Integer.MAX_VALUE)
                            .forEach(row -> target.put(table, row.key(), row.value())));
            return true;
        }

        <V> List<Row<V>> rows(Table<V> table, Predicate<Row<V>> wanted) {
            return leaders.stream()
                    .flatMap(leader -> leader.begin().scan(table, Key.EMPTY, null, Integer.MAX_VALUE).stream())
                    .filter(wanted)
                    .toList();
        }

        @Override
        public void gained(Leadership leadership) {
            leaders.add(leadership);
        }

        @Override
        public void lost() {
            leaders.removeLast();
        }

        @Override
        public int count() {
            return leaders.size();
        }

        @Override
        public <T> T commit(int shard, Change<T> change) throws IOException {
            Transaction transaction = leaders.get(shard - 1).begin();
            T result = change.make(transaction);
            leaders.get(shard - 1).commit(transaction, _ -> {});
            groups.get(shard - 1).commitAll();
            return result;
        }
    }
}
