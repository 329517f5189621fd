package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.metadata.span.Deltas;
import io.cairn.metadata.span.Homes;
import io.cairn.metadata.span.Shapes;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Partitions;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.ShapeCopy;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.Births;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** What must hold of all shards' rows together, once nothing is under way. */
final class Invariants {
    private record Homed(int shard, Inode inode) {}

    private final TestCluster cluster;
    private final Map<Long, Homed> inodes = new HashMap<>();

    /** The inode that each name stands for, by the shard that has the name. */
    private final Map<Place, Long> names = new HashMap<>();

    Invariants(TestCluster cluster) {
        this.cluster = cluster;
    }

    void check() {
        for (Table<?> table : List.of(Tables.INTENTS, Tables.OUTBOX, Tables.DEPARTED)) {
            assertThat(cluster.rows(table))
                    .as("rows left in table %d", table.id())
                    .isZero();
        }
        each(Tables.ENTRIES, this::noteRecord);
        each(Tables.ENTRIES, this::noteName);
        assertThat(cluster.rows(Tables.LOCATORS)).as("locators").isEqualTo(inodes.size());
        each(
                Tables.ALIASES,
                (_, row) -> assertThat(names)
                        .as("the names that aliases list")
                        .containsEntry(
                                Place.fromBytes(row.key().bytesFrom(Long.BYTES)),
                                row.key().longAt(0)));
        checkForwards();
        checkCounts();
        each(Tables.SHAPES, this::checkCopy);
        assertThat(cluster.rows(Tables.SHAPE_PLACES)).isEqualTo(cluster.rows(Tables.SHAPES));
        for (Table<?> table : Stream.concat(Homes.SATELLITES.stream(), Stream.of(Tables.SHARERS))
                .toList()) {
            each(
                    table,
                    (shard, row) -> assertThat(homed(row.key().longAt(0)).shard())
                            .as("the shard of row %s in table %d", row.key(), table.id())
                            .isEqualTo(shard));
        }
        each(
                Tables.DELTAS,
                (shard, row) -> assertThat(Partitions.holders(
                                homed(row.key().longAt(0)).inode().stored().getPartition()))
                        .as("the holders of a directory with a delta")
                        .contains(shard));
        inodes.values().forEach(this::checkReachable);
    }

    private void noteRecord(int shard, Row<EntryRecord> row) {
        if (row.value().hasAttributes()) {
            Inode inode = new Inode(Place.fromBytes(row.key().bytesFrom(0)), row.value());
            assertThat(inodes.put(inode.number(), new Homed(shard, inode)))
                    .as("a second record of inode %d", inode.number())
                    .isNull();
            assertThat(reader(shard).get(Tables.LOCATORS, Key.of(inode.number())))
                    .isEqualTo(inode.place());
            assertThat(inode.attributes().getShard()).isZero();
            assertThat(reader(shard).get(Tables.XATTRS, Key.of(inode.number())) != null)
                    .isEqualTo(inode.attributes().getHasXattrs());
        }
    }

    private void noteName(int shard, Row<EntryRecord> row) {
        Place place = Place.fromBytes(row.key().bytesFrom(0));
        EntryRecord entry = row.value();
        if (place.directory() <= 0 || ownerOf(place) != shard) {
            assertThat(entry.hasAttributes())
                    .as("%s in shard %d, which lacks that name", place, shard)
                    .isTrue();
        } else if (entry.hasAliasOf()) {
            assertThat(reader(homed(entry.getAliasOf()).shard())
                            .get(Tables.ALIASES, Tree.aliasKey(entry.getAliasOf(), place)))
                    .as("the alias of %s", place)
                    .isNotNull();
            names.put(place, entry.getAliasOf());
        } else if (entry.hasStub()) {
            Homed target = homed(entry.getStub().getInode());
            assertThat(List.of(
                            target.shard(),
                            target.inode().place(),
                            target.inode().isDirectory()))
                    .as("what a stub points to")
                    .isEqualTo(List.of(
                            entry.getStub().getShard(), place, entry.getStub().getIsDirectory()));
            names.put(place, entry.getStub().getInode());
        } else {
            names.put(place, entry.getAttributes().getInode());
        }
    }

    private void checkForwards() {
        Map<Long, Long> expected = new HashMap<>();
        inodes.forEach((number, homed) -> {
            if (Births.shardOf(number) != homed.shard()) {
                expected.put(number, (long) homed.shard());
            }
        });
        Map<Long, Long> stored = new HashMap<>();
        each(Tables.FORWARDS, (shard, row) -> {
            assertThat(Births.shardOf(row.key().longAt(0))).isEqualTo(shard);
            stored.put(row.key().longAt(0), row.value());
        });
        assertThat(stored).as("forwards").isEqualTo(expected);
    }

    private void checkCopy(int shard, Row<ShapeCopy> row) {
        Homed directory = homed(row.key().longAt(0));
        assertThat(row.value().getShard()).isEqualTo(directory.shard());
        assertThat(row.value().getEntry().getValue())
                .as("a copy's shape")
                .isEqualTo(Shapes.of(directory.inode().stored()).toByteString());
        assertThat(reader(shard)
                        .get(Tables.SHAPE_PLACES, directory.inode().place().key()))
                .isEqualTo(directory.inode().number());
        assertThat(reader(directory.shard()).get(Tables.SHARERS, row.key()).getShardsList())
                .contains(shard);
    }

    private void checkCounts() {
        Map<Long, Long> entries = new HashMap<>();
        Map<Long, Long> links = new HashMap<>();
        Map<Long, Long> remains = new HashMap<>();
        names.forEach((place, number) -> {
            entries.merge(place.directory(), 1L, Long::sum);
            links.merge(number, homed(number).inode().isDirectory() ? 2L : 1L, Long::sum);
            if (homed(number).inode().isDirectory()) {
                links.merge(place.directory(), 1L, Long::sum);
            }
        });
        links.merge(Defaults.ROOT_INODE, 2L, Long::sum);
        each(Tables.TRASH, (_, row) -> remains.merge(row.key().longAt(0), 1L, Long::sum));
        inodes.values().stream()
                .map(Homed::inode)
                .filter(inode -> inode.place().isOrphan())
                .forEach(inode -> remains.merge(inode.home(), 1L, Long::sum));
        inodes.forEach((number, homed) -> {
            EntryRecord sum = homed.inode().stored();
            for (int shard = 1; shard <= cluster.shards.size(); shard++) {
                EntryRecord delta = reader(shard).get(Tables.DELTAS, Key.of(number));
                sum = delta == null ? sum : Deltas.plus(sum, delta);
            }
            assertThat(List.of(sum.getEntries(), (long) sum.getAttributes().getLinks(), sum.getRemains()))
                    .as(
                            "the entries, links and remains of inode %d at %s",
                            number, homed.inode().place())
                    .isEqualTo(List.of(
                            entries.getOrDefault(number, 0L),
                            links.getOrDefault(number, 0L),
                            remains.getOrDefault(number, 0L)));
        });
    }

    private void checkReachable(Homed start) {
        Inode inode = start.inode();
        for (int depth = 0; !start.inode().place().isOrphan() && inode.number() != Defaults.ROOT_INODE; depth++) {
            assertThat(depth).as("the depth of inode %d", inode.number()).isLessThan(inodes.size());
            assertThat(names).as("the names on the way to the root").containsEntry(inode.place(), inode.number());
            inode = homed(inode.place().directory()).inode();
        }
    }

    private int ownerOf(Place place) {
        Homed directory = homed(place.directory());
        EntryRecord record = directory.inode().stored();
        return record.hasPartition() ? Partitions.ownerOf(record.getPartition(), place.name()) : directory.shard();
    }

    private Homed homed(long number) {
        Homed homed = inodes.get(number);
        assertThat(homed).as("the record of inode %d", number).isNotNull();
        return homed;
    }

    private Reader reader(int shard) {
        return cluster.shard(shard).group.staleReader();
    }

    private <V> void each(Table<V> table, BiConsumer<Integer, Row<V>> action) {
        for (int shard = 1; shard <= cluster.shards.size(); shard++) {
            for (Row<V> row : reader(shard).scan(table, Key.EMPTY, null, Integer.MAX_VALUE)) {
                action.accept(shard, row);
            }
        }
    }
}
