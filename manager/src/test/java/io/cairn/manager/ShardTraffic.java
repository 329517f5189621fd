package io.cairn.manager;

import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.Shard;
import io.cairn.protocol.wire.ShardLoad;
import io.cairn.protocol.wire.Shed;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Clients that work on the subtrees of a {@link Fleet} of one-core machines, and shards that obey the manager's orders.
 * Work is counted in the cores that it takes on a leader.
 *
 * <p>More shards have their price: each one at work costs its members a fixed part of a core, as its batches are
 * smaller. A move takes time on both leaders, and halves the speed of what is being moved.
 */
final class ShardTraffic {
    static final int SUBTREES = 64;
    private static final double CALLS_PER_CORE = 20_000;
    private static final double FOLLOWER_SHARE = 0.25;
    private static final double CORES_PER_SHARD = 0.03;
    private static final double MOVE_CORES = 0.2;
    private static final int MOVE_TICKS = 4;

    private record Move(int to, Set<Integer> subtrees, long endsAt) {}

    /** By subtree. */
    final double[] wanted = new double[SUBTREES];

    final int[] owners = new int[SUBTREES];
    final Set<Integer> pinned = new HashSet<>();
    long inodesEach = 100;
    double done;

    private final double[] served = new double[SUBTREES];
    private final Map<Integer, Move> moves = new HashMap<>();
    private final Map<Integer, Long> lastOrders = new HashMap<>();
    private final Fleet fleet;
    private long ticks;

    ShardTraffic(Fleet fleet) {
        this.fleet = fleet;
        Arrays.fill(owners, Defaults.ROOT_SHARD);
    }

    /** Spreads so many cores of work evenly over a range of the subtrees, and leaves the others idle. */
    void want(double cores, int from, int to) {
        Arrays.fill(wanted, 0);
        Arrays.fill(wanted, from, to, cores / (to - from));
    }

    /** Returns the work that was done in each second. */
    double run(Duration duration) {
        double before = done;
        for (long end = ticks + duration.dividedBy(Fleet.TICK); ticks < end; ticks++) {
            fleet.map().shards().values().forEach(this::obey);
            serve();
            fleet.tick();
        }
        return (done - before) / (double) duration.toSeconds();
    }

    private void obey(Shard shard) {
        Move move = moves.get(shard.getId());
        Shed order = shard.getOrder();
        if (move != null && ticks >= move.endsAt()) {
            moves.remove(shard.getId()).subtrees().forEach(subtree -> owners[subtree] = move.to());
        } else if (move == null && order.getNumber() > lastOrders.getOrDefault(shard.getId(), 0L)) {
            lastOrders.put(shard.getId(), order.getNumber());
            Set<Integer> chosen = choose(shard.getId(), order);
            if (!chosen.isEmpty()) {
                moves.put(shard.getId(), new Move(order.getTo(), chosen, ticks + MOVE_TICKS));
            }
        }
    }

    private Set<Integer> choose(int shard, Shed order) {
        IntToDoubleFunction weight = subtree -> order.getMeasure() == Shed.Measure.LOAD ? served[subtree] : 1;
        double left = subtreesOf(shard).mapToDouble(weight).sum()
                * (order.getMeasure() == Shed.Measure.EVERYTHING ? 1 : order.getShare());
        Set<Integer> chosen = new HashSet<>();
        for (int subtree :
                subtreesOf(shard).filter(each -> !pinned.contains(each)).toArray()) {
            double each = weight.applyAsDouble(subtree);
            if (each > 0 && each < 2 * left && (order.getMeasure() != Shed.Measure.LOAD || each < sum(served, shard))) {
                chosen.add(subtree);
                left -= each;
            }
        }
        return chosen;
    }

    private void serve() {
        Map<Long, Double> asked = new HashMap<>();
        Collection<Shard> shards = fleet.map().shards().values();
        for (Shard shard : shards) {
            shard.getMembersList()
                    .forEach(member -> asked.merge(processorsOf(member), coresOn(member, shard.getId()), Double::sum));
        }
        moves.forEach((from, move) -> Stream.of(from, move.to())
                .forEach(shard -> asked.merge(processorsOf(fleet.leaders.get(shard)), MOVE_CORES, Double::sum)));
        ToDoubleFunction<String> pace = node -> Math.min(1, 1 / asked.getOrDefault(processorsOf(node), 0.0));
        for (int subtree = 0; subtree < SUBTREES; subtree++) {
            Move move = moves.get(owners[subtree]);
            double awake = move != null && move.subtrees().contains(subtree) ? 0.5 : 1;
            served[subtree] = wanted[subtree] * awake * pace.applyAsDouble(fleet.leaders.get(owners[subtree]));
            done += served[subtree];
        }
        for (Machine machine : fleet.machines.values()) {
            double used = Math.min(1, asked.getOrDefault(processorsOf(machine.name), 0.0));
            machine.usage.setOwnCores(used).setCpu(Math.clamp(used + fleet.random.nextDouble(-0.04, 0.04), 0, 1));
            machine.shardLoads.clear();
            shards.forEach(shard -> machine.busy.put(
                    shard.getId(), coresOn(machine.name, shard.getId()) * pace.applyAsDouble(machine.name) / 2));
        }
        shards.forEach(shard ->
                fleet.machine(fleet.leaders.get(shard.getId())).shardLoads.put(shard.getId(), loadOf(shard.getId())));
    }

    /** Followers do only the work that their leader gets through. */
    private double coresOn(String member, int shard) {
        double work =
                member.equals(fleet.leaders.get(shard)) ? sum(wanted, shard) : FOLLOWER_SHARE * sum(served, shard);
        return work == 0 ? 0 : work + CORES_PER_SHARD;
    }

    private ShardLoad loadOf(int shard) {
        double all = sum(served, shard);
        double kept = subtreesOf(shard)
                .filter(pinned::contains)
                .mapToDouble(subtree -> served[subtree])
                .sum();
        return ShardLoad.newBuilder()
                .setOperations(all * CALLS_PER_CORE)
                .setInodes(subtreesOf(shard).count() * inodesEach)
                .setPinned(all == 0 ? 0 : kept / all)
                .setHasPins(subtreesOf(shard).anyMatch(pinned::contains))
                .setMoving(moves.containsKey(shard))
                .setVacant(subtreesOf(shard).findAny().isEmpty())
                .setLastOrder(lastOrders.getOrDefault(shard, 0L))
                .build();
    }

    private long processorsOf(String node) {
        return fleet.machine(node).usage.getProcessors();
    }

    private double sum(double[] work, int shard) {
        return subtreesOf(shard).mapToDouble(subtree -> work[subtree]).sum();
    }

    private IntStream subtreesOf(int shard) {
        return IntStream.range(0, SUBTREES).filter(subtree -> owners[subtree] == shard);
    }
}
