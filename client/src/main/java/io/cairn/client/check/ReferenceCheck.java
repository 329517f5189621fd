package io.cairn.client.check;

import io.cairn.protocol.Defaults;
import io.cairn.protocol.layout.Counts;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.layout.StableHash;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.CountedRun;
import io.cairn.protocol.wire.Layer;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.ScannedInode;
import io.cairn.protocol.wire.SharedRun;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * Checks that each shared object is counted once for every file that shows it. Files and counts are summed into
 * buckets, so that memory does not grow with them, and the layers of a bucket that does not balance are then recounted.
 */
final class ReferenceCheck {
    private static final int BUCKETS = 1 << 18;
    private static final int BUCKETS_AT_ONCE = 1 << 13;

    /** Stands for a generation that is one file's own. No object has this index. */
    private static final Range OWN = Ranges.of(1L << 62, (1L << 62) + 1);

    /** A layer that is counted wrongly, and a file that shows it, or else the root. */
    record Fault(long layer, long inode) {}

    /** The shards' records as they are now. Neither scan is one snapshot. */
    interface Records {
        /** Also the inodes that have no name. */
        void forEachInode(Consumer<ScannedInode> action) throws IOException;

        void forEachLayer(Consumer<Layer> action) throws IOException;
    }

    private final Records shard;
    private final long[] balances = new long[BUCKETS];

    ReferenceCheck(Records shard) {
        this.shard = shard;
    }

    List<Fault> run() throws IOException {
        shard.forEachInode(file -> forEachReference(file, (layer, objects) -> weigh(layer, objects, 1)));
        shard.forEachLayer(layer -> runsOf(layer)
                .forEach(run -> weigh(layer.getId(), Ranges.of(run.getStart(), run.getEnd()), -run.getFiles())));
        List<Integer> unbalanced = IntStream.range(0, BUCKETS)
                .filter(bucket -> balances[bucket] != 0)
                .boxed()
                .toList();
        List<Fault> faults = new ArrayList<>();
        for (int first = 0; first < unbalanced.size() && faults.size() < BUCKETS_AT_ONCE; first += BUCKETS_AT_ONCE) {
            Set<Integer> buckets =
                    Set.copyOf(unbalanced.subList(first, Math.min(unbalanced.size(), first + BUCKETS_AT_ONCE)));
            Map<Long, Long> suspects = recount(layer -> buckets.contains(bucketOf(layer)));
            if (!suspects.isEmpty()) {
                // A record that came and went during one count looks missing, but it cannot do that twice.
                recount(suspects::containsKey).forEach((layer, inode) -> faults.add(new Fault(layer, inode)));
            }
        }
        return faults;
    }

    /** The layers whose record stayed the same while their files were counted, and differs from that count. */
    private Map<Long, Long> recount(LongPredicate wanted) throws IOException {
        Map<Long, Layer> before = records(wanted);
        Map<Long, List<CountedRun>> counted = new HashMap<>();
        Map<Long, Long> witnesses = new TreeMap<>();
        before.keySet().forEach(layer -> witnesses.put(layer, Defaults.ROOT_INODE));
        shard.forEachInode(file -> forEachReference(file, (layer, objects) -> {
            if (wanted.test(layer)) {
                counted.put(layer, Counts.plus(counted.getOrDefault(layer, List.of()), objects, 1));
                witnesses.put(layer, Inodes.numberOf(file));
            }
        }));
        Map<Long, Layer> after = records(wanted);
        witnesses.keySet().removeIf(layer -> {
            Layer record = before.get(layer);
            return !Objects.equals(record, after.get(layer))
                    || (record != null && runsOf(record).equals(counted.getOrDefault(layer, List.of())));
        });
        return witnesses;
    }

    private Map<Long, Layer> records(LongPredicate wanted) throws IOException {
        Map<Long, Layer> records = new HashMap<>();
        shard.forEachLayer(layer -> {
            if (wanted.test(layer.getId())) {
                records.put(layer.getId(), layer);
            }
        });
        return records;
    }

    /** A range weighs what its parts do together, however it is divided. */
    private void weigh(long layer, Range objects, long files) {
        balances[bucketOf(layer)] +=
                files * (StableHash.of(layer, objects.getEnd()) - StableHash.of(layer, objects.getStart()));
    }

    private static int bucketOf(long layer) {
        return Math.floorMod(layer, BUCKETS);
    }

    private static List<CountedRun> runsOf(Layer layer) {
        List<CountedRun> runs = layer.getRunsCount() == 0 ? Counts.plus(List.of(), OWN, 1) : layer.getRunsList();
        for (CountedRun held : layer.getHeldList()) {
            runs = Counts.plus(runs, Ranges.of(held.getStart(), held.getEnd()), -held.getFiles());
        }
        return runs;
    }

    private static void forEachReference(ScannedInode file, BiConsumer<Long, Range> action) {
        Content content = file.getContent();
        for (SharedRun run : content.getSharedList()) {
            action.accept(Generations.layer(content.getId(), run.getGeneration()), Generations.objectsOf(run));
        }
        if (Generations.needsOwnRecord(Inodes.numberOf(file), content)) {
            action.accept(Generations.layer(content.getId(), content.getGeneration()), OWN);
        }
    }
}
