package io.cairn.node.erasure;

import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.Group;
import io.cairn.storage.StorageRole;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Finds shards that are missing or short though their group is whole, as after a restore, and fills them. Each position
 * on this node is held against the next one, round the code, soon after the node starts and then daily. Every call blocks.
 */
final class Refilling {
    private static final System.Logger LOG = System.getLogger(Refilling.class.getName());
    static final Duration DELAY = Duration.ofSeconds(10);
    private static final Duration REST = Duration.ofDays(1);
    private static final Duration RETRY_PAUSE = Duration.ofMinutes(1);
    private static final Duration PAUSE_PER_SHARD = Duration.ofMillis(10);

    /** The shards of an object that is being made or purged differ for a moment too. */
    private static final Duration SECOND_LOOK = Duration.ofSeconds(3);

    private record Gap(ObjectId sibling, int length, int nextLength) {}

    private final Map<Long, Long> dueAt = new HashMap<>();
    private final Supplier<Cluster> cluster;
    private final StorageRole storage;
    private final Decoder decoder;

    Refilling(Supplier<Cluster> cluster, StorageRole storage, Decoder decoder) {
        this.cluster = cluster;
        this.storage = storage;
        this.decoder = decoder;
    }

    /** Goes through one of the groups that are due, and returns the pause before the next. */
    Duration next(ClusterMap map, Predicate<Group> isOwn) throws InterruptedException {
        long now = System.nanoTime();

        dueAt.keySet().retainAll(map.groups().keySet());
        Optional<Group> due = CodedGroup.all(map).stream()
                .filter(coded -> coded.positions().stream().allMatch(CodedGroup::isWhole))
                .flatMap(coded -> coded.positions().stream())
                .filter(group -> now - dueAt.getOrDefault(group.getId(), now) >= 0 && isOwn.test(group))
                .findFirst();
        if (due.isEmpty()) {
            return DELAY;
        }
        Duration pause = RETRY_PAUSE;
        try {
            pause = refill(due.get()) ? REST : RETRY_PAUSE;
        } catch (IOException e) {
            LOG.log(Level.INFO, () -> "The check for missing shards has to wait: " + e.getMessage());
        }
        dueAt.put(due.get().getId(), System.nanoTime() + pause.toNanos());
        return Duration.ZERO;
    }

    private boolean refill(Group own) throws IOException, InterruptedException {
        Rebuilding rebuilding = new Rebuilding(cluster.get(), storage, decoder);
        boolean done = true;
        List<ObjectId> page = List.of();
        do {
            page = rebuilding.pageAfter(page, own);
            List<Gap> gaps = gapsAmong(page, rebuilding);
            if (!gaps.isEmpty()) {
                Thread.sleep(SECOND_LOOK);
                List<Gap> later = gapsAmong(gaps.stream().map(Gap::sibling).toList(), rebuilding);
                done &= gaps.containsAll(later);
                for (Gap gap : later) {
                    done &= !gaps.contains(gap) || close(gap, rebuilding);
                }
            }
        } while (!page.isEmpty());
        return done;
    }

    private static List<Gap> gapsAmong(List<ObjectId> shards, Rebuilding rebuilding)
            throws IOException, InterruptedException {
        List<Gap> gaps = new ArrayList<>();
        for (ObjectId shard : shards) {
            Gap gap = new Gap(shard, rebuilding.lengthOf(shard), rebuilding.lengthOf(after(shard)));
            if (gap.nextLength() < gap.length()) {
                gaps.add(gap);
            }
            Thread.sleep(PAUSE_PER_SHARD);
        }
        return gaps;
    }

    /** A shard that is missing has not been held against its own next one, so this goes on to the first that is whole. */
    private static boolean close(Gap gap, Rebuilding rebuilding) throws IOException {
        for (ObjectId shard = after(gap.sibling());
                !shard.equals(gap.sibling()) && rebuilding.lengthOf(shard) < gap.length();
                shard = after(shard)) {
            if (!rebuilding.rebuild(shard, gap.length())) {
                return false;
            }
            if (rebuilding.lengthOf(shard) < gap.length()) {
                break; // Too little is left of the object, which the audit says if a file needs it.
            }
            Events.DAMAGE.warn("Object " + shard + " was missing or short, and has been filled from the other shards");
        }
        return true;
    }

    private static ObjectId after(ObjectId shard) {
        Code code = Code.of(shard.pool());
        return code.shard(shard, (Code.positionOf(shard.pool()) + 1) % code.width());
    }
}
