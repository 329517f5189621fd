package io.cairn.system.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryPolicy;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.system.fault.history.Block;
import io.cairn.system.fault.load.Archive;
import io.cairn.system.fault.load.Load;
import io.cairn.system.fault.rig.Folder;
import io.cairn.system.fault.rig.Layout;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Rig;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class OutageTest {
    private static final CairnPath FILE = CairnPath.of("/file");

    @Slow
    @Test
    void everyClosedFileOutlivesAPowerCutOfAllNodes() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            Archive archive = new Archive(rig.connect()).add(4, 3 << 20).add(100, 2000);
            rig.cutPower(rig.machines());
            rig.start(rig.machines());
            rig.awaitHealth();
            for (Machine machine : rig.machines()) {
                assertThat(archive.verifyCopiesOn(machine, rig)).isEqualTo(archive.size());
            }
        });
    }

    @Test
    @Tag("ci")
    void fullDisksRefuseWritesKeepWhatTheyTookAndFreeWhatIsDeleted() throws Exception {
        Rig.run(Layout.ofNodes(3).withVolumesOf(256 << 20), rig -> {
            // A refusal that came only with the time-out would be UNAVAILABLE.
            Archive archive = new Archive(rig.connect());
            for (int length : List.of(4 << 20, 100_000, 4 << 20)) {
                assertThat(catchThrowableOfType(CairnException.class, () -> archive.add(10_000, length))
                                .code())
                        .isEqualTo(ErrorCode.ENOSPC);
            }
            assertThat(archive.size()).isGreaterThan(10);
            archive.verify();

            // What was deleted is in the trash, which has to give way.
            archive.delete();
            archive.add(10, 4 << 20).verify();
            archive.delete();
            rig.connect().trash().empty();
            rig.awaitStatus(
                    "the space to return on every disk",
                    status -> status.getWritable()
                            && status.getNodesList().stream()
                                    .allMatch(node -> node.getDisks(0).getFreeBytes() > 100 << 20));
            archive.add(10, 4 << 20).verify();
            rig.awaitHealth();
        });
    }

    @Slow
    @Test
    void aRelayoutThatHasNoRoomLeavesTheTrashAlone() throws Exception {
        Rig.run(Layout.ofDisks(1, 1, 1).withVolumesOf(384 << 20), rig -> {
            Cairn cairn = rig.connect();
            byte[] piece = new byte[1 << 20];
            rig.random().nextBytes(piece);
            for (CairnPath path : List.of(FILE, CairnPath.of("/deleted"))) {
                try (OutputStream out = cairn.create(path)) {
                    for (int i = 0; i < 128; i++) {
                        out.write(piece);
                    }
                }
            }
            cairn.delete(CairnPath.of("/deleted"));

            cairn.setPolicy(CairnPath.ROOT, DirectoryPolicy.NONE.withReplicas(2));
            assertThat(cairn.awaitRelayout(CairnPath.ROOT, _ -> {}).failure()).contains("full");
            assertThat(cairn.usage(CairnPath.ROOT).trashBytes()).isEqualTo(128 << 20);
            rig.awaitStatus("the copy to be purged", status -> status.getUsedBytes() == 768 << 20);
        });
    }

    @Slow
    @Test
    void aNodeWhoseLastByteWasTakenComesBackByItselfOnceThereIsSpace() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            Load load = Load.start(rig, Load.Pace.FULL);
            for (Machine machine : rig.machines()) {
                load.setDiskIsFull(true);
                rig.await(
                        "the disk to stop",
                        () -> {
                            // Deletions go on freeing a little.
                            machine.directory().volume().fill(0);
                            return rig.observer().status().getProblemsList().toString();
                        },
                        problems -> problems.contains(machine + " has failed, hangs or is full"));
                load.awaitProgress();

                machine.directory().volume().unfill();
                load.setDiskIsFull(false);
                rig.awaitHealth();
            }

            load.finish();
            assertThat(Evidence.of(rig).count(Evidence.RESTART)).isGreaterThanOrEqualTo(3);
        });
    }

    @Slow
    @Test
    void aRaftMemberThatRanOutOfSpaceVotesAgainOnceThereIsSome() throws Exception {
        Rig.run(Layout.ofDisks(1, 1, 1), rig -> {
            Load load = Load.start(rig, Load.Pace.STEADY);
            Cairn cairn = rig.connect();
            Machine leader = rig.shardLeader();
            Folder directory = leader.directory();

            rig.await(
                    "the member to stop",
                    () -> {
                        directory.volume().fill(0);
                        // The log is allocated a mebibyte ahead, which long links soon use up.
                        for (int i = 0; i < 50; i++) {
                            cairn.createSymbolicLink(
                                    CairnPath.of("/link" + rig.random().nextLong()), "x".repeat(4000));
                        }
                        return Evidence.of(rig).count(directory.path() + " is full");
                    },
                    complaints -> complaints > 0);
            load.awaitProgress();
            directory.volume().unfill();
            rig.await("its new start", () -> Evidence.of(rig).count(leader + " listens"), starts -> starts > 1);
            rig.awaitHealth();

            rig.allBut(leader).getFirst().kill();
            load.awaitProgress();
            load.finish();
        });
    }

    @Slow
    @Test
    void withAllStorageStoppedASmallFileFailsAndDoesNotAppear() throws Exception {
        Rig.run(Layout.ofDisks(1, 1, 1), rig -> {
            Cairn cairn = rig.connect(options -> options.withTimeout(Duration.ofSeconds(3)));
            Archive archive = new Archive(rig.connect()).add(8, 1000);
            rig.machines()
                    .forEach(machine -> machine.disks().getFirst().volume().fail());

            assertThatThrownBy(() -> {
                        try (OutputStream out = cairn.create(FILE)) {
                            out.write(new byte[10]);
                        }
                    })
                    .isInstanceOf(CairnException.class);
            assertThat(cairn.exists(FILE)).isFalse();

            rig.cutPower(rig.machines());
            rig.start(rig.machines());
            archive.add(1, 1000).verify();
        });
    }

    @Slow
    @Test
    void aReadGoesOnWhileEachMemberOfItsChainIsStoppedInTurn() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            Cairn cairn = rig.connect();
            byte[] written = Block.of("file", 1, 60 << 20);
            try (OutputStream out = cairn.create(FILE)) {
                out.write(written);
            }
            ByteArrayOutputStream found = new ByteArrayOutputStream();
            try (InputStream in = cairn.read(FILE)) {
                for (String member : cairn.locate(FILE).objects().getFirst().nodes()) {
                    rig.machine(member).kill();
                    found.write(in.readNBytes(20 << 20));
                    rig.machine(member).start();
                    rig.awaitHealth();
                }
            }
            Block.requireSame("the file", found.toByteArray(), written);
        });
    }

    @Slow
    @Test
    void wallClocksThatJumpByDaysDisturbNothing() throws Exception {
        Rig.run(Layout.ofNodes(3), rig -> {
            Cairn cairn = rig.connect();
            Load load = Load.start(rig, Load.Pace.STEADY);
            Calm calm = new Calm(rig);
            Machine leader = rig.shardLeader();
            for (int days : List.of(30, -30)) {
                for (Machine machine : rig.machines()) {
                    machine.setClock(Duration.ofDays(machine.equals(leader) ? days : -days / 3));
                }
                calm.requireFor(Duration.ofSeconds(3));
                CairnPath probe = CairnPath.of("/probe" + days);
                cairn.createDirectory(probe);
                assertThat(Duration.between(Instant.now(), cairn.stat(probe).modified()))
                        .isCloseTo(Duration.ofDays(days), Duration.ofHours(1));
            }

            rig.cutPower(rig.machines());
            rig.start(rig.machines());
            rig.awaitHealth();
            load.awaitProgress();
            load.finish();
        });
    }
}
