package io.cairn.manager;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Leadership;
import io.cairn.consensus.LeadershipListener;
import io.cairn.consensus.memory.MemoryGroup;
import io.cairn.manager.chain.GroupHealth;
import io.cairn.manager.map.MapFeed;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.BalanceReport;
import io.cairn.protocol.wire.BalanceSettings;
import io.cairn.protocol.wire.BalanceStep;
import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.GetStatus;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.Seat;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * The real manager, on an in-memory group and a simulated clock, with any number of machines that have loads and several
 * disks. They do what the map asks within a tick, but for copies, which take {@link #copyTicks},
 * and never end on a full disk.
 */
final class Fleet implements LeadershipListener {
    static final Duration TICK = Duration.ofSeconds(1);
    static final Duration GRACE = Duration.ofSeconds(20);
    static final long TEBIBYTE = 1L << 40;

    final Map<String, Machine> machines = new LinkedHashMap<>();
    final Map<Integer, String> leaders = new HashMap<>();
    final SplittableRandom random;
    int copyTicks = 1;

    /** The data that has been copied, in units of all that one pool stores before it is replicated. */
    double copied;

    /** The CPU time that the manager has taken to hear reports, and to plan and commit; and its longest task. */
    long hearingNanos;

    long ticksRun;
    long planningNanos;
    long longestTaskNanos;
    Term term;

    private final MemoryGroup raft = new MemoryGroup("node1", () -> this.now);
    private final Deque<Runnable> tasks = new ArrayDeque<>();
    private final Set<Long> unsettled = new LinkedHashSet<>();
    private final Map<List<Long>, Integer> copyAges = new HashMap<>();
    private final Manager.Settings settings;
    private MapFeed feed;
    private long seenEpoch;
    private long now;

    /** Machines take turns among the racks. */
    Fleet(long seed, int nodes, int racks, List<Long> diskSizes) {
        this(seed, nodes, racks, diskSizes, GRACE);
    }

    Fleet(long seed, int nodes, int racks, List<Long> diskSizes, Duration grace) {
        random = new SplittableRandom(seed);
        IntStream.range(0, nodes).forEach(index -> add("rack" + index % racks, diskSizes));
        List<Node> founders = machines.values().stream().map(Machine::entry).toList();
        settings = new Manager.Settings("node1", Seats.founding(founders), grace, () -> now);
        leaders.putAll(Map.of(Seats.MANAGER, "node1", Defaults.ROOT_SHARD, "node1"));
        raft.start(tasks::add, this);
        raft.elect();
        commit();
        settle();
    }

    /** With one disk on each node, all in one rack. */
    static Fleet of(int nodes) {
        return new Fleet(1, nodes, 1, List.of(TEBIBYTE));
    }

    @Override
    public void gained(Leadership leadership) {
        feed = new MapFeed();
        term = new Term(settings, leadership, feed, tasks::add, () -> {});
    }

    @Override
    public void lost() {}

    Machine add(String rack, List<Long> diskSizes) {
        Machine machine = new Machine("node" + (machines.size() + 1), rack, diskSizes, random);
        machines.put(machine.name, machine);
        return machine;
    }

    Machine machine(String name) {
        return machines.get(name);
    }

    Machine holder(Member member) {
        return machine(map().nodeOf(member.getDisk()).getName());
    }

    ClusterMap map() {
        return feed.map();
    }

    ClusterStatus status() {
        return term.status(GetStatus.getDefaultInstance());
    }

    BalanceReport adjust(BalanceSettings.Builder changes) {
        try {
            BalanceReport report = term.balancer().adjust(changes.build());
            commit();
            return report;
        } catch (CairnException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    List<BalanceStep> steps() {
        return adjust(BalanceSettings.newBuilder()).getStepsList();
    }

    void failOver(String successor) {
        leaders.put(Seats.MANAGER, successor);
        timed(raft::elect);
        commit();
    }

    void run(Duration duration) {
        for (long tick = 0; tick < duration.dividedBy(TICK); tick++) {
            tick();
        }
    }

    /** Runs until the map has stood still for some ticks. */
    void settle() {
        for (int still = 0, ticks = 0; still < 4 + map().groups().size() / 25_000; ticks++) {
            assertThat(ticks).as("ticks without coming to rest").isLessThan(1000);
            long epoch = map().epoch();
            tick();
            still = map().epoch() == epoch && copyAges.isEmpty() ? still + 1 : 0;
        }
    }

    void tick() {
        now += TICK.toNanos();
        ticksRun++;
        followSeats();
        Map<String, List<ChainEvent>> events = events();
        for (Machine machine : machines.values()) {
            if (machine.running) {
                hear(machine.report(map(), leaders), machine.chainReport(events.getOrDefault(machine.name, List.of())));
            }
        }
        timed(term::plan);
        commit();
    }

    /** How far each disk that is up is from its share of the default pool: 1 is just right. */
    DoubleSummaryStatistics fills() {
        ClusterMap map = map();
        Map<Long, Double> held = new HashMap<>();
        map.groups().values().stream()
                .filter(group -> GroupId.decode(group.getId()).pool() == Defaults.POOL)
                .forEach(group ->
                        group.getActiveDisksList().forEach(disk -> held.merge(disk, shareOf(group), Double::sum)));
        List<Disk> disks = map.disks().values().stream()
                .filter(disk -> map.isUp(disk.getId()))
                .toList();
        double fair =
                Defaults.REPLICAS / disks.stream().mapToDouble(Disk::getWeight).sum();
        return disks.stream()
                .mapToDouble(disk -> held.getOrDefault(disk.getId(), 0.0) / disk.getWeight() / fair)
                .summaryStatistics();
    }

    /** The groups that a machine serves. */
    List<Group> groupsOn(Machine machine) {
        return map().groups().values().stream()
                .filter(group -> group.getActiveDisksList().stream().anyMatch(machine.disks::containsKey))
                .toList();
    }

    static double shareOf(Group group) {
        return Math.scalb(1.0, -GroupId.decode(group.getId()).bits());
    }

    private void hear(NodeReport report, ChainReport chainReport) {
        long start = cpuNanos();
        try {
            term.hear(report);
            term.hear(chainReport);
        } catch (CairnException e) {
            throw new AssertionError(e);
        }
        hearingNanos += cpuNanos() - start;
    }

    /** A leader hands over when it is asked to, or loses its seat. */
    private void followSeats() {
        map().nodes()
                .values()
                .forEach(node ->
                        node.getSeatsList().forEach(seat -> leaders.putIfAbsent(seat.getGroup(), node.getName())));
        Map.copyOf(leaders).forEach((group, leader) -> {
            List<Node> voters = Seats.holders(map().nodes().values(), group).stream()
                    .filter(node -> Seats.isIn(Seat.State.VOTING, node, group) && machine(node.getName()).running)
                    .toList();
            String next = voters.stream()
                    .max(comparing((Node node) ->
                                    Seats.of(node, group).orElseThrow().getPreferred())
                            .thenComparing(node -> node.getName().equals(leader)))
                    .map(Node::getName)
                    .orElse(leader);
            leaders.put(group, next);
            if (group == Seats.MANAGER && !next.equals(leader)) {
                failOver(next);
            }
        });
    }

    private Map<String, List<ChainEvent>> events() {
        ClusterMap map = map();
        feed.since(seenEpoch).getGroupsList().forEach(group -> unsettled.add(group.getId()));
        seenEpoch = map.epoch();
        Map<List<Long>, Integer> earlierAges = Map.copyOf(copyAges);
        copyAges.clear();
        Map<String, List<ChainEvent>> events = new HashMap<>();
        unsettled.removeIf(id -> {
            Group group = map.groups().getOrDefault(id, Group.getDefaultInstance());
            boolean settled = !GroupHealth.isActivating(group);
            if (!settled) {
                tell(events, ChainEvent.Kind.ADOPTED, group, group.getMembers(0));
            }
            for (Member member : group.getMembersList()) {
                if (member.getState() == Member.State.SYNCING) {
                    settled = false;
                    List<Long> copy = List.of(id, member.getDisk());
                    int age = earlierAges.getOrDefault(copy, 0) + 1;
                    copyAges.put(copy, age);
                    copied += age == 1 ? shareOf(group) : 0;
                    if (age >= copyTicks && holder(member).fullness < 1) {
                        tell(events, ChainEvent.Kind.CAUGHT_UP, group, member);
                    }
                }
            }
            return settled;
        });
        return events;
    }

    private void tell(Map<String, List<ChainEvent>> events, ChainEvent.Kind kind, Group group, Member member) {
        events.computeIfAbsent(holder(member).name, _ -> new ArrayList<>())
                .add(ChainEvent.newBuilder()
                        .setKind(kind)
                        .setGroup(group.getId())
                        .setVersion(group.getVersion())
                        .setDisk(member.getDisk())
                        .build());
    }

    private void commit() {
        boolean[] more = {true};
        while (more[0] || !tasks.isEmpty()) {
            while (!tasks.isEmpty()) {
                timed(tasks.remove());
            }
            timed(() -> more[0] = raft.commitNext());
        }
    }

    private void timed(Runnable task) {
        long start = cpuNanos();
        task.run();
        long took = cpuNanos() - start;
        planningNanos += took;
        longestTaskNanos = Math.max(longestTaskNanos, took);
    }

    static long cpuNanos() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }
}
