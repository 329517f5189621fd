package io.cairn.simulator;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.storage.chain.Incident;
import io.cairn.storage.store.MemoryObjectStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** What goes wrong in a simulated cluster. Each run has its own few kinds, so that rare mixtures come up often. */
final class Faults {
    private static final long ROOMY = 1L << 40;
    private static final Set<Incident> RECOVERIES = EnumSet.of(
            Incident.LOG_ADOPTED,
            Incident.LOG_REPLAYED,
            Incident.OBJECTS_COMPARED,
            Incident.COPY_SPLIT,
            Incident.COPY_REMOVED);

    private final World world;
    private final Timeline time;
    private final MapKeeper keeper;
    private final List<Runnable> kinds = new ArrayList<>();
    private final Set<Long> wiped = new HashSet<>();
    private final Set<Long> givenUp = new LinkedHashSet<>();
    private SimulatedNode lastHarmed;
    private int splitsLeft;
    private boolean healed;

    Faults(World world) {
        this.world = world;
        this.time = world.time;
        this.keeper = world.manager.keeper;
        List<Runnable> all = new ArrayList<>(List.of(
                () -> crash(anyNode()),
                () -> crash(anyNode()),
                () -> world.nodes.forEach(this::crash),
                () -> world.nodes.forEach(this::crash),
                () -> anyNode().pause(outage()),
                () -> isolate(anyNode()),
                () -> isolate(anyNode()),
                () -> world.network.cut(anyNode().name, anyNode().name, outage()),
                () -> world.manager.goAway(outage()),
                () -> keeper.reshuffle(time.random.nextLong()),
                this::giveUpOrTakeBack,
                this::withholdCopies,
                this::withholdMaps,
                this::hang,
                this::fill));
        // A misread can cost a copy, as wiping does, and no promise covers losing all of them.
        if (time.chance(0.2)) {
            world.misreads = 0.15;
        } else {
            Collections.addAll(all, this::wipe, this::rollBack, this::rollBack);
        }
        for (long i = time.upTo(5); i >= 0; i--) {
            kinds.add(time.anyOf(all));
        }
        splitsLeft = time.anyOf(List.of(0, 0, 1, 4));
        if (time.chance(0.4)) {
            world.onIncident = this::ambush;
        }
        world.network.mishap = time.anyOf(List.of(0.0, 0.0, 0.01, 0.03, 0.1));
        world.network.jitter = time.anyOf(List.of(0L, 0L, Timeline.MILLI, 10 * Timeline.MILLI));
        world.slowDisks = time.anyOf(List.of(0.0, 0.1, 0.5));
    }

    void strike() {
        time.anyOf(kinds).run();
        if (time.chance(0.3)) {
            time.after(time.upTo(time.anyOf(List.of(1L, 20L, 1000L)) * Timeline.MILLI), this::split);
        }
    }

    /** No fault, but it has to work in the middle of any. */
    private void split() {
        if (splitsLeft == 0 || healed) {
            return;
        }
        splitsLeft--;
        Group group = world.map().groupOf(time.anyOf(world.objects));
        world.count("splits");
        group.getMembersList().forEach(member -> world.count("splits with a member " + member.getState()));
        if (!GroupHealth.isWritable(group)) {
            world.count(group.getReadOnly() ? "splits of read-only groups" : "splits of inactive groups");
        }
        keeper.split(group);
        world.burst(4);
        if (time.chance(0.3)) {
            time.after(time.upTo(4 * Timeline.MILLI), this::split);
        }
    }

    boolean areHealed() {
        return healed;
    }

    void heal() {
        healed = true;
        world.onIncident = _ -> {};
        world.network.heal();
        world.slowDisks = 0;
        world.misreads = 0;
        world.nodes.forEach(SimulatedNode::resume);
        world.nodes.forEach(SimulatedNode::start);
        world.disks().forEach(disk -> disk.memory().setCapacityBytes(ROOMY));
        givenUp.stream().filter(disk -> !wiped.contains(disk)).forEach(disk -> keeper.setOut(disk, false));
        keeper.mayCopy = true;
        keeper.settle();
    }

    /** Rolls a disk back without the manager noticing, which leaves it to the other members. */
    void rollBackUnwitnessed() {
        SimulatedNode node = anyNode();
        SimulatedDisk disk = time.anyOf(node.disks);
        if (disk.snapshotCounter() != Long.MAX_VALUE && isExpendable(disk)) {
            world.count("rollbacks left to peers");
            node.crash();
            disk.rollBack();
            disk.memory().setCapacityBytes(ROOMY);
            keeper.forgetCounter(disk.id());
            node.start();
        }
    }

    /** Crashes a node in the middle of a recovery, which faults at random times would seldom hit. */
    private void ambush(Incident incident) {
        if (RECOVERIES.contains(incident) && time.chance(0.2)) {
            world.count("recoveries interrupted");
            world.burst(2);
            time.after(time.upTo(4 * Timeline.MILLI), () -> crash(anyNode()));
            if (time.chance(0.3)) {
                time.after(time.upTo(4 * Timeline.MILLI), this::split);
            }
        }
    }

    private SimulatedNode anyNode() {
        return time.anyOf(world.nodes);
    }

    private long outage() {
        return time.upTo(time.anyOf(List.of(20L, 500L, 4000L, 4000L)) * Timeline.MILLI);
    }

    private void crash(SimulatedNode node) {
        node.crash();
        time.after(outage(), node::start);
    }

    /** Clients still reach it, which is how stale reads would happen. */
    private void isolate(SimulatedNode node) {
        long duration = outage();
        int directions = time.anyOf(List.of(1, 2, 3, 3));
        List<String> others = new ArrayList<>(List.of(Network.MANAGER));
        world.nodes.forEach(other -> others.add(other.name));
        for (String other : others.subList(time.chance(0.25) ? 1 : 0, others.size())) {
            if ((directions & 1) != 0) {
                world.network.cut(node.name, other, duration);
            }
            if ((directions & 2) != 0) {
                world.network.cut(other, node.name, duration);
            }
        }
        // Safety may not rest on the manager's patience.
        if (time.chance(0.5)) {
            keeper.declareSilent(node.name);
        }
    }

    private void giveUpOrTakeBack() {
        long disk = time.anyOf(world.disks()).id();
        if (world.map().disks().containsKey(disk)) {
            givenUp.add(disk);
            keeper.setOut(disk, !world.map().disks().get(disk).getOut());
        }
    }

    private void withholdCopies() {
        keeper.mayCopy = !keeper.mayCopy;
        keeper.settle();
    }

    /** Its heartbeats go on, so it is granted leases for maps that it does not have. */
    private void withholdMaps() {
        SimulatedNode node = anyNode();
        node.withoutMapsUntil = time.now() + outage();
        world.network.cut(node.name, Network.MANAGER, node.withoutMapsUntil - time.now());
        keeper.declareSilent(node.name);
    }

    private void hang() {
        time.anyOf(world.disks()).hungUntil = time.now() + (time.chance(0.1) ? 12 * Timeline.SECOND : outage());
    }

    private void fill() {
        MemoryObjectStore disk = time.anyOf(world.disks()).memory();
        disk.setCapacityBytes(disk.capacityBytes() == ROOMY ? time.upTo(40 << 10) : ROOMY);
    }

    private void wipe() {
        SimulatedNode node = anyNode();
        SimulatedDisk disk = time.anyOf(node.disks);
        if (isExpendable(disk)) {
            world.count("disks wiped");
            wiped.add(disk.id());
            lastHarmed = node;
            crash(node);
            disk.wipe();
        }
    }

    private void rollBack() {
        SimulatedNode node = anyNode();
        SimulatedDisk disk = time.anyOf(node.disks);
        if (node.isRegistered() && disk.snapshotCounter() < keeper.witnessed(disk.id()) && isExpendable(disk)) {
            lastHarmed = node;
            crash(node);
            disk.rollBack();
        }
    }

    /** Whether every group has a whole copy elsewhere, in its active chain and in the one that may become active. */
    private boolean isExpendable(SimulatedDisk disk) {
        Predicate<Long> other = id -> id != disk.id() && !wiped.contains(id);
        return (lastHarmed == null || lastHarmed.isRegistered())
                && world.settings.replicas() > 1
                && world.map().groups().values().stream()
                        .allMatch(group -> group.getActiveDisksList().stream().anyMatch(other)
                                && (GroupHealth.isReadable(group)
                                        || group.getMembersList().stream()
                                                .filter(member -> member.getState() == Member.State.SERVING)
                                                .allMatch(member -> !wiped.contains(member.getDisk()))));
    }
}
