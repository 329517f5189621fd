package io.cairn.metadata;

import static io.cairn.metadata.stored.Unit.Grip.LOCK;
import static io.cairn.metadata.stored.Unit.Grip.RESHAPE;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.metadata.capability.Need;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.span.Homes;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.span.Want;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Partition;
import io.cairn.metadata.stored.Stub;
import io.cairn.protocol.layout.NameHash;
import io.cairn.protocol.map.Births;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lays a tree out over shards by the shortest way: it moves or splits a directory while that is still empty. */
final class Placing {
    private Placing() {}

    /** Moves one inode, and returns once its old shard has committed. A directory that has names stays. */
    static void move(TestCluster cluster, long number, int target) {
        cluster.run(() -> Math.max(1, cluster.homeOf(number)), scope -> {
            SpanningTransaction span = scope.span();
            Inode inode = idle(scope, number);
            if (inode != null && target != span.shard()) {
                send(span, scope.books().space().backlog().handOver(span.local(), inode), target);
                span.onSealed(scope.books().space()::forgetRules);
            }
        });
    }

    static void split(TestCluster cluster, long number, List<Integer> shards) {
        Partition.Builder partition = Partition.newBuilder();
        IntStream.range(0, NameHash.SLICES).forEach(slice -> partition.addSlices(shards.get(slice % shards.size())));
        cluster.run(() -> Math.max(1, cluster.homeOf(number)), scope -> {
            Inode inode = idle(scope, number);
            if (inode != null && inode.isDirectory()) {
                scope.span().requireUnlocked(Tables.ENTRIES, number);
                EntryRecord split =
                        inode.stored().toBuilder().setPartition(partition).build();
                scope.span().put(Tables.ENTRIES, inode.place().key(), split);
            }
        });
    }

    private static @Nullable Inode idle(Scope scope, long number) throws Refusal {
        Inode inode = scope.span().owns(number) ? scope.tree().find(number) : null;
        if (inode == null
                || scope.books().copies().isWatching()
                || inode.place().isOrphan()
                || inode.stored().getEntries() > 0
                || inode.stored().hasPartition()) {
            return null;
        }
        scope.guard().require(Need.CHANGE, inode);
        return inode;
    }

    private static void send(SpanningTransaction span, Inode inode, int target) {
        long number = inode.number();
        Key id = Key.of(number);
        Key key = inode.place().key();
        int birth = Births.shardOf(number);
        int owner = span.shardOfName(inode.place());
        span.require(List.of(
                Want.inode(target, number, RESHAPE),
                Want.inode(birth, number, LOCK),
                Want.row(owner, Tables.ENTRIES, key, LOCK)));
        span.local().delete(Tables.ENTRIES, key);
        Stub.Builder stub = Stub.newBuilder().setInode(number).setShard(target).setIsDirectory(inode.isDirectory());
        span.at(owner)
                .put(Tables.ENTRIES, key, EntryRecord.newBuilder().setStub(stub).build());
        span.at(target).put(Tables.ENTRIES, key, inode.stored());
        carry(span, Tables.LOCATORS, id, target);
        Homes.SATELLITES.forEach(table -> carry(span, table, id, target));
        if (target == birth) {
            span.at(birth).delete(Tables.FORWARDS, id);
        } else {
            span.at(birth).put(Tables.FORWARDS, id, (long) target);
        }
    }

    private static <V> void carry(SpanningTransaction span, Table<V> table, Key prefix, int target) {
        for (Row<V> row : span.local().scan(table, prefix, null, Integer.MAX_VALUE)) {
            span.local().delete(table, row.key());
            span.at(target).put(table, row.key(), row.value());
        }
    }
}
