package io.cairn.manager.placement;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.Crush;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Pool;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** CRUSH's choice for each group, remembered until something that it depends on changes. */
final class WantedDisks {
    /** A write needs two copies, so a pool with no more than that cannot wait out a grace period. */
    private static final int PAIR = 2;

    private static final int STAND_INS = 2;

    private record Candidate(String node, String rack, int weight) {}

    private final Map<Long, List<Long>> choices = new HashMap<>();
    private Map<Long, Candidate> candidates = Map.of();
    private Map<Integer, Pool> pools = Map.of();

    /** Gives each group's disks under this map, head first. */
    LongFunction<List<Long>> under(ClusterMap map) {
        Map<Long, Candidate> current = map.disks().values().stream()
                .filter(disk -> !disk.getOut())
                .collect(toMap(Disk::getId, disk -> candidate(disk, map)));
        if (!current.equals(candidates) || !map.pools().equals(pools)) {
            candidates = current;
            pools = map.pools();
            choices.clear();
        }
        Crush crush = new Crush(map);
        return group -> {
            int replicas = replicasOf(group);
            int drawn = replicas == PAIR ? PAIR + STAND_INS : replicas;
            List<Long> ranked = choices.computeIfAbsent(group, _ -> crush.place(group, drawn));
            return replicas == PAIR ? withStandIns(ranked, map) : ranked;
        };
    }

    /** The first two disks, and one of the next for each of them that is down. */
    private static List<Long> withStandIns(List<Long> ranked, ClusterMap map) {
        Stream<Long> firstUp = ranked.stream().filter(map::isUp).limit(PAIR);
        return Stream.concat(ranked.stream().limit(PAIR), firstUp).distinct().toList();
    }

    private int replicasOf(long group) {
        return requireNonNull(pools.get(GroupId.decode(group).pool())).getReplicas();
    }

    private static Candidate candidate(Disk disk, ClusterMap map) {
        return new Candidate(
                disk.getNode(), requireNonNull(map.nodeOf(disk.getId())).getRack(), disk.getWeight());
    }
}
