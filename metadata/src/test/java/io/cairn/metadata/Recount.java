package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.metadata.space.Weights;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.layout.Counts;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.wire.CountedRun;
import io.cairn.protocol.wire.Layer;
import io.cairn.protocol.wire.SharedRun;
import io.cairn.protocol.wire.Totals;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Adds up, from the records of all shards, what their totals and the counts of shared objects should be. */
final class Recount {
    private final TestCluster cluster;
    private final Map<Long, Inode> inodes = new HashMap<>();

    Recount(TestCluster cluster) {
        this.cluster = cluster;
        for (Row<EntryRecord> row : rows(Tables.ENTRIES)) {
            if (row.value().hasAttributes()) {
                inodes.put(
                        row.value().getAttributes().getInode(),
                        new Inode(Place.fromBytes(row.key().bytesFrom(0)), row.value()));
            }
        }
    }

    /** Waits until nothing is under way, and checks everything. */
    static void rest(TestCluster cluster) {
        cluster.loss = 0;
        cluster.pass(Duration.ofSeconds(5));
        // Totals cross one border a second, and so does the news that lets a deleted directory go.
        for (int second = 0;
                second < 60 && cluster.rows(Tables.UNREPORTED) + cluster.rows(Tables.DEBTS) > 0;
                second++) {
            cluster.pass(Duration.ofMillis(1100));
        }
        cluster.rest();
        Recount recount = new Recount(cluster);
        assertThat(List.of(Tables.DEBTS, Tables.LETTERS, Tables.UNREPORTED, Tables.WATCHED, Tables.FILL_QUEUE))
                .allSatisfy(table -> assertThat(cluster.rows(table))
                        .as("rows in table %d", table.id())
                        .isZero());
        recount.checkTotals();
        recount.checkLayers();
    }

    private Map<Long, Totals.Builder> allTotals() {
        Map<Long, Totals.Builder> sums = new HashMap<>();
        for (Inode inode : inodes.values()) {
            for (Inode above = inode; above != null; above = inodes.get(above.home())) {
                add(sums.computeIfAbsent(above.number(), _ -> Totals.newBuilder()), inode);
            }
        }
        return sums;
    }

    private void checkTotals() {
        allTotals()
                .forEach((number, sum) -> assertThat(Weights.of(inodes.get(number)))
                        .as(
                                "the totals of inode %d at %s",
                                number, inodes.get(number).place())
                        .isEqualTo(sum.build()));
    }

    private void checkLayers() {
        Map<Long, List<CountedRun>> shown = new HashMap<>();
        for (Inode file : inodes.values().stream().filter(Inode::isFile).toList()) {
            for (SharedRun run : file.content().getSharedList()) {
                shown.compute(
                        Generations.layer(file.content().getId(), run.getGeneration()),
                        (_, runs) -> Counts.plus(runs == null ? List.of() : runs, Generations.objectsOf(run), 1));
            }
        }
        Map<Long, List<CountedRun>> counted = rows(Tables.LAYERS).stream()
                .map(Row::value)
                .filter(layer -> layer.getRunsCount() > 0)
                .collect(Collectors.toMap(Layer::getId, Layer::getRunsList));
        assertThat(counted).as("the counts of shared objects").isEqualTo(shown);
    }

    private static void add(Totals.Builder sum, Inode inode) {
        long size = inode.attributes().getSize();
        if (inode.place().isOrphan()) {
            sum.setTrashFiles(sum.getTrashFiles() + 1).setTrashBytes(sum.getTrashBytes() + size);
        } else if (inode.isDirectory()) {
            sum.setDirectories(sum.getDirectories() + 1);
        } else if (!inode.stored().getUncounted()) {
            sum.setFiles(sum.getFiles() + 1).setBytes(sum.getBytes() + size);
            sum.setSnapshotBytes(sum.getSnapshotBytes() + (inode.stored().getIsCopy() ? size : 0));
        }
    }

    private <V> List<Row<V>> rows(Table<V> table) {
        return cluster.shards.stream()
                .flatMap(shard -> shard.group.staleReader().scan(table, Key.EMPTY, null, Integer.MAX_VALUE).stream())
                .toList();
    }
}
