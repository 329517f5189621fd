package io.cairn.system.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.system.fault.load.Archive;
import io.cairn.system.fault.rig.Layout;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;

@Slow
class RejoinTest {
    @Test
    void theStaleCopiesOfANodeThatWasReplacedAreNeverRead() throws Exception {
        Rig.run(Layout.ofNodes(4).withGrace(Duration.ofSeconds(2)), rig -> {
            Archive archive = new Archive(rig.connect()).add(32, 3000).add(32, 200_000);
            Cairn withOldMap = rig.connect();
            archive.verifyWith(withOldMap);
            Machine away = rig.machine("node4");
            away.kill();
            RepairTest.awaitWholeWithout(Set.of(away.name()), rig.observer()::map, rig);
            archive.overwrite();

            away.start();
            rig.await("its first word", () -> Evidence.of(rig).count("node4 listens"), starts -> starts == 2);
            archive.verifyWith(withOldMap);
            readUntilSettled(archive, rig);

            assertThat(archive.verifyCopiesOn(away, rig)).isPositive();
        });
    }

    @Test
    void anEmptyDiskIsRefilledAndIsNeverASource() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            Archive archive = new Archive(rig.connect()).add(32, 3000).add(32, 200_000);
            Machine swapped = rig.machine("node1");
            // All restart together, so the empty disk is not simply the last to come.
            rig.machines().forEach(Machine::kill);
            swapped.disks().getFirst().wipe();
            rig.start(rig.machines());
            readUntilSettled(archive, rig);

            for (Machine machine : rig.machines()) {
                assertThat(archive.verifyCopiesOn(machine, rig)).isEqualTo(archive.size());
            }
        });
    }

    @Test
    void oldMetadataIsRefusedAndSweepsNoNewerData() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            Archive archive = new Archive(rig.connect()).add(8, 200_000);
            Cairn impatient = rig.connect(options -> options.withTimeout(Duration.ofSeconds(5)));
            rig.machines().forEach(Machine::kill);
            rig.machines().forEach(machine -> machine.directory().saveAs("old"));
            rig.start(rig.machines());
            rig.awaitHealth();
            archive.add(8, 200_000);

            rig.machines().forEach(Machine::kill);
            rig.machines().forEach(machine -> machine.directory().saveAs("current"));
            rig.machines().forEach(machine -> machine.directory().restore("old"));
            rig.start(rig.machines());
            rig.awaitStatus(
                    "the refusal", status -> status.getProblemsList().toString().contains("is older than"));
            assertThatThrownBy(() -> impatient.list(CairnPath.ROOT)).hasMessageContaining("gave up");

            rig.machines().forEach(Machine::kill);
            rig.machines().forEach(machine -> machine.directory().restore("current"));
            rig.start(rig.machines());
            rig.awaitHealth();
            archive.verify();
        });
    }

    @Test
    void aResyncWhoseSourceDiesStartsAgain() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            Archive archive = new Archive(rig.connect()).add(64, 4 << 20);
            Machine refilled = rig.machine("node3");
            swapDisk(refilled);
            rig.await(
                    "the first copies",
                    () -> refilled.disks().getFirst().dataFiles().size(),
                    files -> files > 8);

            Machine source = rig.machine("node1");
            source.kill();
            assertThat(refilled.disks().getFirst().dataFiles()).hasSizeLessThan(archive.size());
            rig.awaitStatus(
                    "a second copy from the other source",
                    status -> status.getWritable() && status.getRepairingGroups() == 0 && status.getReplicas() == 2);
            assertThat(archive.verifyCopiesOn(refilled, rig)).isEqualTo(archive.size());
            source.start();
            rig.awaitHealth();
        });
    }

    @Test
    void aResyncPassesOverASourceThatIsDamaged() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            Archive archive = new Archive(rig.connect()).add(64, 200_000);
            assertThat(rig.machine("node1").disks().getFirst().flipBits(1, rig.random()))
                    .isEqualTo(archive.size());
            Machine refilled = rig.machine("node3");
            swapDisk(refilled);
            rig.awaitHealth();

            assertThat(archive.verifyCopiesOn(refilled, rig)).isEqualTo(archive.size());
        });
    }

    private static void swapDisk(Machine machine) throws IOException {
        machine.kill();
        machine.disks().getFirst().wipe();
        machine.start();
    }

    private static void readUntilSettled(Archive archive, Rig rig) {
        rig.await(
                "the end of all copying",
                () -> {
                    archive.verify();
                    return rig.observer().status();
                },
                status -> status.getHealth() == ClusterStatus.Health.OK && status.getRepairingGroups() == 0);
    }
}
