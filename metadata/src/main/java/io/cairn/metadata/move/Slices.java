package io.cairn.metadata.move;

import io.cairn.metadata.state.Inode;
import io.cairn.metadata.stored.MoveTask;
import io.cairn.metadata.stored.Partition;
import io.cairn.protocol.layout.NameHash;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Lists that give a shard for each slice of a directory's names. */
final class Slices {
    private Slices() {}

    static List<Integer> allAt(int shard) {
        return Collections.nCopies(NameHash.SLICES, shard);
    }

    static List<Integer> evenlyAmong(List<Integer> shards) {
        return each(slice -> shards.get(slice * shards.size() / NameHash.SLICES));
    }

    static List<Integer> each(IntUnaryOperator shardOfSlice) {
        return IntStream.range(0, NameHash.SLICES).map(shardOfSlice).boxed().toList();
    }

    /** Where the names are, or are going. {@code home} is the directory's own shard. */
    static List<Integer> of(Inode directory, int home) {
        return directory.stored().hasPartition()
                ? directory.stored().getPartition().getSlicesList()
                : allAt(home);
    }

    /** The slices that a shard has. */
    static BitSet at(int shard, List<Integer> slices) {
        BitSet own = new BitSet();
        IntStream.range(0, slices.size())
                .filter(slice -> slices.get(slice) == shard)
                .forEach(own::set);
        return own;
    }

    /** Where a task at this shard wants them. */
    static List<Integer> goalOf(MoveTask task, List<Integer> now, int self) {
        return each(slice -> {
            int own = now.get(slice) == self ? task.getTo() : 0;
            int wanted = task.getSlicesCount() > 0 ? task.getSlices(slice) : own;
            return wanted == 0 ? now.get(slice) : wanted;
        });
    }

    /** The first shard that must give up a slice to get from the one to the other, or 0. */
    static int firstGiver(List<Integer> from, List<Integer> to) {
        return IntStream.range(0, from.size())
                .filter(slice -> !from.get(slice).equals(to.get(slice)))
                .map(from::get)
                .findFirst()
                .orElse(0);
    }

    /** The shards that names are on their way to. */
    static List<Integer> receiversOf(Partition partition) {
        return IntStream.range(0, partition.getBeforeCount())
                .filter(slice -> partition.getBefore(slice) != partition.getSlices(slice))
                .mapToObj(partition::getSlices)
                .distinct()
                .toList();
    }

    /** Names leave one shard at a time. 0 if none is on its way. */
    static int giverOf(Partition partition) {
        return firstGiver(partition.getBeforeList(), partition.getSlicesList());
    }
}
