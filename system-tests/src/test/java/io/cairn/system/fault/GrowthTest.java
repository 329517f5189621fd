package io.cairn.system.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.Nodes;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.DiskStatus;
import io.cairn.system.fault.load.Archive;
import io.cairn.system.fault.load.Load;
import io.cairn.system.fault.rig.Layout;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Rig;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Planned changes under the verified load, which fails the test if any call does. */
class GrowthTest {
    private static final double MIB = 1 << 20;

    @Slow
    @Test
    void aClusterGrowsByANodeDrainsAFounderAndRestartsItsLeaderWithoutAFailedCall() throws Exception {
        Rig.run(Layout.ofNodes(4).withJoiners(1), rig -> {
            Archive archive = archive(rig, 16);
            Load load = Load.start(rig, Load.Pace.STEADY);
            Cluster laggard = rig.own(
                    Cluster.connect(Credential.load(rig.folder().resolve("credential")), Duration.ofMinutes(1), false));
            grow(rig, load);
            assertThat(laggard.writer().delete(absentObjects()).join())
                    .as("what is left of deletes that were gathered by the groups before their splits")
                    .isEmpty();
            drain(rig, load, List.of(rig.managerLeader()));
            restart(rig, load, rig.shardLeader());
            load.finish();
            archive.verify();
        });
    }

    @Slow
    @Test
    void growingFromThreeNodesToSixAndDrainingBackFailsNoCallAndMovesLittle() throws Exception {
        Rig.run(Layout.ofNodes(6).withJoiners(3), rig -> {
            Archive archive = archive(rig, 512);
            Load load = Load.start(rig, Load.Pace.STEADY);
            assertThat(grow(rig, load)).isBetween(0.8, 1.5);
            assertThat(drain(rig, load, rig.machines().subList(3, 6))).isBetween(0.8, 1.5);
            load.finish();
            archive.verify();
            assertThat(rig.connect()
                            .check(CheckOptions.DEFAULT.verifyingData(), _ -> {})
                            .damagedFiles())
                    .isZero();
        });
    }

    @Slow
    @Test
    void aRollingRestartFailsNoCall() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            Load load = Load.start(rig, Load.Pace.STEADY);
            for (int round = 0; round < 2; round++) {
                for (Machine machine : rig.machines()) {
                    restart(rig, load, machine);
                }
            }
            load.finish();
        });
    }

    @Slow
    @Test
    void aDrainGoesOnWhenItsClientAndTheManagersLeaderDie() throws Exception {
        Rig.run(Layout.ofNodes(4), rig -> {
            Archive archive = archive(rig, 128);
            Load load = Load.start(rig, Load.Pace.STEADY);
            Machine leader = rig.managerLeader();
            List<String> drained = List.of(rig.allBut(leader).getFirst().name());
            try (Cairn interrupted = rig.connect()) {
                interrupted.nodes().drain(drained);
            }
            leader.kill();
            leader.start();
            rig.awaitStatus("the node to leave", status -> status.getNodesCount() == 3 && status.getWritable());
            rig.machine(drained.getFirst()).stop();
            rig.awaitHealth();
            load.finish();
            archive.verify();
        });
    }

    @Slow
    @Test
    void aDiskThatNearsFullShedsGroups() throws Exception {
        Rig.run(Layout.ofNodes(4).withVolumesOf(1L << 30), rig -> {
            Archive archive = archive(rig, 256);
            Path ballast = rig.machine("node4").directory().volume().root().resolve("ballast");
            DiskStatus before = diskOf("node4", settled(rig));
            try (OutputStream out = Files.newOutputStream(ballast)) {
                for (long left = before.getFreeBytes() - before.getCapacityBytes() / 10; left > 0; left -= 1 << 20) {
                    out.write(new byte[1 << 20]);
                }
            }
            rig.awaitStatus(
                    "node4 to have less",
                    status -> status.getWritable()
                            && diskOf("node4", status).getUsedBytes() < 0.9 * before.getUsedBytes());
            archive.verify();
        });
    }

    @Slow
    @Test
    void aPoolOfOneReplicaMakesAStoppedNodeAnOutageOnlyOnceItHoldsFiles() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            Cairn cairn = rig.connect();
            cairn.createDirectory(CairnPath.of("/scratch"));
            cairn.setPolicy(CairnPath.of("/scratch"), DirectoryPolicy.NONE.withReplicas(1));
            Machine machine = rig.machine("node3");
            rig.awaitHealth();
            machine.kill();
            rig.awaitStatus(
                    "the loss to be no outage",
                    status -> status.getHealth() == ClusterStatus.Health.DEGRADED && status.getWritable());

            machine.start();
            rig.awaitHealth();
            for (int file = 0; file < 50; file++) {
                try (OutputStream out = cairn.create(CairnPath.of("/scratch/" + file))) {
                    out.write(file);
                }
            }
            rig.await(
                    "every disk to report its files",
                    rig.observer()::map,
                    map -> map.disks().values().stream().allMatch(Disk::getSoleCopies));
            machine.kill();
            rig.awaitStatus(
                    "an outage",
                    status -> status.getHealth() == ClusterStatus.Health.UNAVAILABLE
                            && status.getProblemsList().stream()
                                    .anyMatch(problem -> problem.contains("cannot be used just now")));
        });
    }

    private static List<ObjectId> absentObjects() {
        return LongStream.range(0, 200)
                .mapToObj(index -> new ObjectId(Defaults.POOL, -1, index, 0))
                .toList();
    }

    /** Without a trash, the load's own data stays small beside this. */
    private static Archive archive(Rig rig, int mebibytes) throws IOException {
        Cairn cairn = rig.connect();
        cairn.setPolicy(CairnPath.ROOT, DirectoryPolicy.NONE.withTrash(Duration.ZERO));
        return new Archive(cairn).add(4 * mebibytes, 256 << 10);
    }

    /** The least is what the new nodes must get for all to hold equal shares of what was stored at the start. */
    private static double grow(Rig rig, Load load) throws IOException {
        ClusterStatus before = settled(rig);
        List<Machine> joiners =
                rig.machines().subList(before.getNodesCount(), rig.machines().size());
        long began = System.nanoTime();
        rig.start(joiners);
        rig.awaitStatus(
                "the nodes to join",
                status -> status.getWritable()
                        && status.getNodesCount() == rig.machines().size());
        ClusterStatus after = settled(rig);
        assertThat(after.getGroups()).isGreaterThan(before.getGroups());
        long least = before.getUsedBytes() * joiners.size() / rig.machines().size();
        return timesTheLeast("Growing", before, after, least, began, load);
    }

    /** The least is what the nodes held at the start. */
    private static double drain(Rig rig, Load load, List<Machine> leaving) throws IOException {
        List<String> names = leaving.stream().map(Machine::name).toList();
        ClusterStatus before = settled(rig);
        long least = names.stream()
                .mapToLong(name -> diskOf(name, before).getUsedBytes())
                .sum();
        long began = System.nanoTime();
        Nodes nodes = rig.connect().nodes();
        nodes.drain(names);
        nodes.awaitDeparture(
                names,
                progress -> assertThat(Duration.ofNanos(System.nanoTime() - began))
                        .as("the time that has not been enough for %s", progress)
                        .isLessThan(Duration.ofMinutes(5)));
        leaving.forEach(Machine::kill);
        ClusterStatus after = settled(rig);
        assertThat(after.getNodesCount()).isEqualTo(before.getNodesCount() - leaving.size());
        return timesTheLeast("Draining", before, after, least, began, load);
    }

    private static void restart(Rig rig, Load load, Machine machine) throws IOException {
        long began = System.nanoTime();
        machine.stop();
        Duration stopping = Duration.ofNanos(System.nanoTime() - began);
        load.awaitProgress();
        Duration pause = load.history().takeLongestPause();
        machine.start();
        rig.awaitHealth();
        load.awaitProgress();
        System.out.printf(
                "Stopping %s took %s. The longest call took %s meanwhile, and %s as it came back.%n",
                machine,
                Tally.seconds(stopping),
                Tally.seconds(pause),
                Tally.seconds(load.history().takeLongestPause()));
    }

    /** Counts every byte that a disk fetched from another, those of replayed writes too. */
    private static double timesTheLeast(
            String change, ClusterStatus before, ClusterStatus after, long least, long began, Load load) {
        long copied = after.getNodesList().stream()
                .map(node -> node.getNode().getName())
                .mapToLong(name -> diskOf(name, after).getCopiedBytes()
                        - diskOf(name, before).getCopiedBytes())
                .sum();
        System.out.printf(
                "%s took %s and copied %.0f MiB, %.2f times the least. The longest call took %s.%n",
                change,
                Tally.seconds(Duration.ofNanos(System.nanoTime() - began)),
                copied / MIB,
                (double) copied / least,
                Tally.seconds(load.history().takeLongestPause()));
        return (double) copied / least;
    }

    private static ClusterStatus settled(Rig rig) {
        return rig.awaitStatus(
                "all groups to be on their disks",
                status -> status.getHealth() == ClusterStatus.Health.OK && status.getMovingGroups() == 0);
    }

    private static DiskStatus diskOf(String name, ClusterStatus status) {
        return status.getNodesList().stream()
                .filter(node -> node.getNode().getName().equals(name))
                .flatMap(node -> node.getDisksList().stream())
                .findAny()
                .orElse(DiskStatus.getDefaultInstance());
    }
}
