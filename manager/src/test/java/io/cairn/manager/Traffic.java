package io.cairn.manager;

import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.Demand;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/**
 * Clients and other programs on a {@link Fleet} of one-core machines, and how much of what the clients want gets done.
 * Work is counted in cores. A node that is asked for more than it has slows all its work alike.
 *
 * <p>Balancing has its price: a shard stands still for the tick in which its leader changes, a group loses a tenth of a
 * tick to each new chain and is read from a cold cache for five, and a copy takes CPU time at both ends.
 */
final class Traffic {
    private static final double LEFT_BY_A_HOG = 0.3;
    private static final double FOLLOWER_SHARE = 0.3;
    private static final double COPY_CORES = 0.15;
    private static final double COLD_FACTOR = 1.3;
    private static final int COLD_TICKS = 5;
    private static final double BYTES_PER_CORE = 400 << 20;

    /** Some work that gets done only as fast as the slowest of its machines allows. */
    private record Flow(double worth, Map<Machine, Double> cores) {}

    /** By group. */
    final Map<Long, Double> reads = new TreeMap<>();

    final Map<Long, Double> writes = new TreeMap<>();
    final Set<String> hogged = new HashSet<>();
    double metadata;
    double done;

    private final Fleet fleet;
    private final Map<Long, Long> versions = new HashMap<>();
    private final Map<Long, Integer> coldTicks = new HashMap<>();
    private String shardLeader;

    Traffic(Fleet fleet) {
        this.fleet = fleet;
        this.shardLeader = fleet.leaders.get(Defaults.ROOT_SHARD);
        fleet.copyTicks = 5;
    }

    /** Returns the work that was done in each second. */
    double run(Duration duration) {
        double before = done;
        for (long tick = 0; tick < duration.dividedBy(Fleet.TICK); tick++) {
            serve();
            fleet.tick();
        }
        return (done - before) / (double) duration.toSeconds();
    }

    private void serve() {
        fleet.machines.values().forEach(machine -> machine.demands.clear());
        List<Flow> flows = new ArrayList<>(List.of(metadataFlow()));
        for (Group group : fleet.map().groups().values()) {
            addFlows(group, flows);
        }
        Map<Machine, Double> asked = new HashMap<>();
        flows.forEach(flow -> flow.cores().forEach((machine, cores) -> asked.merge(machine, cores, Double::sum)));
        ToDoubleFunction<Machine> pace = machine -> Math.min(1, coresOf(machine) / asked.getOrDefault(machine, 0.0));
        for (Flow flow : flows) {
            done += flow.worth()
                    * flow.cores().keySet().stream().mapToDouble(pace).min().orElse(0);
        }
        for (Machine machine : fleet.machines.values()) {
            double own = Math.min(coresOf(machine), asked.getOrDefault(machine, 0.0));
            double noise = fleet.random.nextDouble(-0.04, 0.04);
            machine.usage.setOwnCores(own).setCpu(Math.clamp((hogged.contains(machine.name) ? 1 : own) + noise, 0, 1));
            double shard = flows.getFirst().cores().getOrDefault(machine, 0.0) * pace.applyAsDouble(machine);
            machine.busy.put(Defaults.ROOT_SHARD, shard / 2);
        }
    }

    private Flow metadataFlow() {
        String leader = fleet.leaders.get(Defaults.ROOT_SHARD);
        boolean paused = !leader.equals(shardLeader);
        shardLeader = leader;
        Map<Machine, Double> cores = new HashMap<>();
        // A majority is enough, so a slow follower holds nothing up.
        fleet.map().shards().get(Defaults.ROOT_SHARD).getMembersList().stream()
                .filter(member -> !hogged.contains(member))
                .forEach(member -> cores.put(fleet.machine(member), FOLLOWER_SHARE * metadata));
        cores.put(fleet.machine(leader), metadata);
        return new Flow(paused ? 0 : metadata, cores);
    }

    private void addFlows(Group group, List<Flow> flows) {
        List<Member> chain = new ArrayList<>();
        for (Member member : group.getMembersList()) {
            if (member.getState() == Member.State.SERVING) {
                chain.add(member);
            } else if (member.getState() == Member.State.SYNCING) {
                flows.add(new Flow(0, Map.of(fleet.holder(member), COPY_CORES)));
                flows.add(new Flow(0, Map.of(fleet.holder(chain.getLast()), COPY_CORES)));
            }
        }
        double read = reads.getOrDefault(group.getId(), 0.0);
        double written = writes.getOrDefault(group.getId(), 0.0);
        if (read + written == 0) {
            return;
        }
        Long version = versions.put(group.getId(), group.getVersion());
        boolean changed = version != null && version != group.getVersion();
        int cold = coldTicks.merge(group.getId(), 0, (left, _) -> changed ? COLD_TICKS : Math.max(0, left - 1));
        double awake = changed ? 0.9 : 1;
        // Clients ask the replica with the fewest calls waiting, so each gets what it can take.
        List<Member> readers = group.getReaders() > 0 ? chain : chain.subList(0, 1);
        double all = readers.stream()
                .mapToDouble(member -> coresOf(fleet.holder(member)))
                .sum();
        Map<Machine, Double> writeCores = new HashMap<>();
        for (Member member : chain) {
            Machine machine = fleet.holder(member);
            double share = readers.contains(member) ? read * coresOf(machine) / all : 0;
            flows.add(new Flow(share * awake, Map.of(machine, share * (cold > 0 ? COLD_FACTOR : 1))));
            writeCores.put(machine, written * (member.equals(chain.getLast()) ? 0.7 : 1));
            machine.demands
                    .computeIfAbsent(member.getDisk(), _ -> new ArrayList<>())
                    .add(Demand.newBuilder()
                            .setGroup(group.getId())
                            .setRead((long) (share * BYTES_PER_CORE))
                            .setWritten((long) (written * BYTES_PER_CORE))
                            .build());
        }
        flows.add(new Flow(written * awake, writeCores));
    }

    private double coresOf(Machine machine) {
        return hogged.contains(machine.name) ? LEFT_BY_A_HOG : 1;
    }
}
