package io.cairn.system.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.DiskStatus;
import io.cairn.protocol.wire.Group;
import io.cairn.system.fault.load.Archive;
import io.cairn.system.fault.load.Load;
import io.cairn.system.fault.rig.Folder;
import io.cairn.system.fault.rig.Layout;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The first node has two disks, and something happens to the second. */
@Slow
class DiskTest {
    private static final Layout LAYOUT = Layout.ofDisks(2, 1, 1);
    private static final int SOUND = 0;
    private static final int HARMED = 1;

    @Test
    void aFailedDiskChangesOnlyTheChainsThatItIsIn() throws Exception {
        Rig.run(LAYOUT, rig -> {
            Load load = Load.start(rig, Load.Pace.STEADY);
            long failing = disk(HARMED, rig.observer().status()).getId();
            List<Group> others = rig.observer().map().groups().values().stream()
                    .filter(group -> !group.getActiveDisksList().contains(failing))
                    .toList();

            rig.machine("node1").disks().get(HARMED).volume().fail();
            ClusterMap after = rig.await(
                    "the disk to be down",
                    rig.observer()::map,
                    map -> !map.disks().get(failing).getUp());
            load.awaitProgress();
            load.finish();

            assertThat(after.nodes().get("node1").getUp()).isTrue();
            assertThat(rig.observer().map().groups().values()).containsAll(others);
            System.out.println("A failed disk: the longest call took "
                    + Tally.seconds(load.history().takeLongestPause()) + ".");
        });
    }

    @Test
    void clientsGoOnWithoutAHungDiskWhichLaterComesBack() throws Exception {
        Rig.run(LAYOUT, rig -> {
            Load load = Load.start(rig, Load.Pace.STEADY);

            try (var _ = rig.hang(rig.machine("node1").disks().get(HARMED).volume())) {
                rig.awaitStatus("the disk to be down", DiskTest::lacksOnlyTheHarmedDisk);
                load.awaitProgress();
            }

            rig.awaitHealth();
            load.finish();
            System.out.println("A hung disk: the longest call took "
                    + Tally.seconds(load.history().takeLongestPause()) + ".");
        });
    }

    @Test
    void aNodeStartsWithoutADiskThatHangsAndTakesItInLater() throws Exception {
        Rig.run(LAYOUT, rig -> {
            Archive archive = new Archive(rig.connect()).add(64, 200_000);
            Machine node = rig.machine("node1");
            node.kill();

            try (var _ = rig.hang(node.disks().get(HARMED).volume())) {
                node.start();
                rig.awaitStatus("the node to serve its other disk", DiskTest::lacksOnlyTheHarmedDisk);
                archive.overwrite();
            }

            rig.awaitHealth();
            assertThat(archive.verifyCopiesOn(node, rig)).isEqualTo(archive.size());
        });
    }

    @Test
    void aWipedDiskIsRefilledAndItsNeighbourKeepsItsCopies() throws Exception {
        Rig.run(LAYOUT, rig -> {
            Archive archive = new Archive(rig.connect()).add(64, 200_000);
            Machine node = rig.machine("node1");
            ClusterStatus before = rig.observer().status();
            List<Path> kept = node.disks().get(SOUND).dataFiles();

            node.kill();
            node.disks().get(HARMED).wipe();
            restartAndVerify(node, archive, rig);

            ClusterStatus after = rig.observer().status();
            assertThat(disk(SOUND, after).getId()).isEqualTo(disk(SOUND, before).getId());
            assertThat(disk(HARMED, after).getId())
                    .isNotEqualTo(disk(HARMED, before).getId());
            // The new disk has a new id, so placement moves some groups between the two.
            assertThat(node.disks().get(SOUND).dataFiles()).containsAnyElementsOf(kept);
        });
    }

    @Test
    void aRolledBackDiskIsNoticedAndItsNeighbourKeepsItsCopies() throws Exception {
        Rig.run(LAYOUT, rig -> {
            Archive archive = new Archive(rig.connect()).add(64, 200_000);
            Machine node = rig.machine("node1");
            Folder harmed = node.disks().get(HARMED);
            node.kill();
            harmed.saveAs("old");
            restartAndVerify(node, archive, rig);
            archive.overwrite();
            // The manager hears of a disk's progress with its node's next reports.
            new Calm(rig).requireFor(Duration.ofSeconds(2));
            List<Path> kept = node.disks().get(SOUND).dataFiles();

            // All restart together, so the old disk is a member of the last active chains.
            rig.machines().forEach(Machine::kill);
            harmed.restore("old");
            rig.start(rig.allBut(node));
            restartAndVerify(node, archive, rig);

            assertThat(Evidence.of(rig).count("disk2 of node1 has gone back in time"))
                    .isPositive();
            assertThat(node.disks().get(SOUND).dataFiles()).isEqualTo(kept);
        });
    }

    private static void restartAndVerify(Machine node, Archive archive, Rig rig) throws IOException {
        node.start();
        archive.verify();
        rig.awaitHealth();
        assertThat(archive.verifyCopiesOn(node, rig)).isEqualTo(archive.size());
    }

    private static boolean lacksOnlyTheHarmedDisk(ClusterStatus status) {
        return status.getWritable()
                && status.getNodes(0).getDisksCount() > HARMED
                && disk(SOUND, status).getUp()
                && !disk(HARMED, status).getUp();
    }

    private static DiskStatus disk(int index, ClusterStatus status) {
        return status.getNodes(0).getDisks(index);
    }
}
