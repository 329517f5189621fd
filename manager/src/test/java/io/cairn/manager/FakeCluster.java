package io.cairn.manager;

import io.cairn.consensus.Leadership;
import io.cairn.consensus.LeadershipListener;
import io.cairn.consensus.memory.MemoryGroup;
import io.cairn.manager.map.MapFeed;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.GetStatus;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Node;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The manager's leader on an in-memory group and a clock that only the test moves, with fake nodes around it. */
final class FakeCluster implements LeadershipListener {
    static final Duration GRACE = Duration.ofMinutes(1);
    private static final Duration STEP = Duration.ofMillis(250);

    final Map<String, FakeNode> nodes = new LinkedHashMap<>();
    final List<ClusterMap> epochs = new ArrayList<>();
    final MemoryGroup raft = new MemoryGroup("node1", () -> this.now);
    boolean finishesCopies = true;
    Term term;

    private final Deque<Runnable> tasks = new ArrayDeque<>();
    private final Manager.Settings settings;
    private MapFeed feed;
    private long now;

    FakeCluster(int founders) {
        IntStream.rangeClosed(1, founders).forEach(number -> add("node" + number, "rack1"));
        List<Node> entries = nodes.values().stream().map(FakeNode::entry).toList();
        settings = new Manager.Settings("node1", Seats.founding(entries), GRACE, () -> now);
        raft.start(tasks::add, this);
        raft.elect();
        settle();
    }

    /** A cluster that has had time to become whole. */
    static FakeCluster running(int founders) {
        FakeCluster cluster = new FakeCluster(founders);
        cluster.run(Duration.ofSeconds(4));
        return cluster;
    }

    @Override
    public void gained(Leadership leadership) {
        feed = new MapFeed();
        term = new Term(settings, leadership, feed, tasks::add, () -> epochs.add(feed.map()));
    }

    @Override
    public void lost() {}

    FakeNode add(String name, String rack) {
        nodes.put(name, new FakeNode(name, rack));
        return node(name);
    }

    FakeNode node(String name) {
        return nodes.get(name);
    }

    ClusterMap map() {
        return feed.map();
    }

    Node entry(String name) {
        return map().nodes().get(name);
    }

    ClusterStatus status() {
        return term.status(GetStatus.getDefaultInstance());
    }

    /** The groups in which a node's disk has a state. */
    List<Group> groupsWhere(String node, Member.State state) {
        return map().groups().values().stream()
                .filter(group -> group.getMembersList().stream()
                        .anyMatch(member -> member.getDisk() == node(node).disk && member.getState() == state))
                .toList();
    }

    /** Starts a new term, which knows only what was committed. */
    void failOver() {
        raft.elect();
        settle();
        run(STEP);
    }

    /** Lets time pass with nothing running, as if the leader's process were frozen. */
    void freeze(Duration duration) {
        now += duration.toNanos();
    }

    void run(Duration duration) {
        for (long step = 0; step < duration.dividedBy(STEP); step++) {
            now += STEP.toNanos();
            term.plan();
            nodes.values().stream().filter(node -> node.running).forEach(this::report);
            settle();
        }
    }

    void report(FakeNode node) {
        try {
            term.hear(node.report(map(), group -> leaderOf(group).equals(Optional.of(node.name))));
        } catch (CairnException e) {
            throw new AssertionError(e);
        }
        term.hear(node.chainReport(map(), finishesCopies));
    }

    /** Runs what the leader has queued, but commits nothing. */
    void runTasks() {
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
    }

    void settle() {
        do {
            runTasks();
        } while (raft.commitNext());
    }

    private Optional<String> leaderOf(int group) {
        List<Node> holders = Seats.holders(map().nodes().values(), group);
        List<String> able = holders.stream()
                .map(Node::getName)
                .filter(name -> node(name).running && !node(name).forfeits.contains(group))
                .toList();
        return able.size() > holders.size() / 2 ? Optional.of(able.getFirst()) : Optional.empty();
    }
}
