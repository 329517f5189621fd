package io.cairn.storage.store.disk;

import static io.cairn.storage.store.StoreDriver.object;
import static io.cairn.storage.store.StoreDriver.write;
import static io.cairn.storage.store.disk.TestDisks.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.cairn.storage.store.ObjectChange;
import io.cairn.storage.store.ObjectStore;
import io.cairn.storage.store.StoreDriver;
import io.cairn.storage.store.TestLoop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs on a small ext4 file system of its own, which can lose power or fill up. */
class LoopDeviceTest {
    @TempDir
    Path root;

    private Path image;
    private Path mountPoint;
    private boolean mounted;

    @BeforeEach
    void makeFileSystem() throws IOException {
        assumeTrue(run("id", "-u").equals("0"), "mounting a loop device needs root");
        image = root.resolve("image");
        mountPoint = Files.createDirectory(root.resolve("mount"));
        TestDisks.cut(image, 128 << 20);
        try {
            run("xfs_io", "-V");
            run("mkfs.ext4", "-q", "-b", "4096", "-m", "0", image.toString());
            mount();
        } catch (IllegalStateException e) {
            abort("needs xfs_io, mkfs.ext4 and loop devices: " + e.getMessage());
        }
    }

    @AfterEach
    void unmount() {
        if (mounted) {
            run("umount", mountPoint.toString());
            mounted = false;
        }
    }

    @Test
    void powerLossKeepsAPrefixWithEveryAcknowledgedCommit() throws Exception {
        Workload workload = new Workload();
        for (int cut = 0; cut < Integer.getInteger("runs", 6); cut++) {
            TestLoop loop = new TestLoop();
            List<IOException> failures = new ArrayList<>();
            try (ObjectStore store =
                    DiskObjectStore.open(mountPoint, loop, failures::add, TestDisks.CONSTANT_CHECKPOINTS)) {
                workload.resumeOn(new StoreDriver(store, loop));
                int commitsBeforeCut = workload.random.nextInt(100);
                Thread power = Thread.ofPlatform().unstarted(this::cutPower);
                for (int commit = 0; failures.isEmpty(); commit++) {
                    if (commit == commitsBeforeCut) {
                        power.start();
                    }
                    workload.commitTo(store);
                    loop.runUntil(() -> workload.unacknowledged() < 6 || !failures.isEmpty());
                }
                assertThat(power.getState()).as("failed early: %s", failures).isNotEqualTo(Thread.State.NEW);
                power.join();
            }
            unmount();
            mount();
        }
    }

    @Test
    void aFullDiskStillDeletesAndGetsItsSpaceBack() throws IOException {
        StoreDriver disk = TestDisks.open(mountPoint, TestDisks.CONSTANT_CHECKPOINTS);
        try (ObjectStore store = disk.store()) {
            long freeAtFirst = store.freeBytes();
            int objects = 0;
            for (; store.hasSpaceFor(1 << 20); objects++) {
                disk.commit(write(object(objects), 0, new byte[objects % 2 == 0 ? 1 << 20 : 100_000]));
            }
            assertThat(store.usedBytes()).isGreaterThan(freeAtFirst / 2);

            for (int i = 0; i < objects; i++) {
                disk.commit(new ObjectChange.Delete(object(i)));
            }
            disk.loop().runUntil(() -> store.freeBytes() > freeAtFirst - (4 << 20));
        }
    }

    /** Names a file that exists only on the loop device, so that no other file system can ever be shut down. */
    private void cutPower() {
        run("xfs_io", "-x", "-c", "shutdown", mountPoint.resolve("superblock").toString());
    }

    private void mount() {
        run("mount", "-o", "loop", image.toString(), mountPoint.toString());
        mounted = true;
    }
}
