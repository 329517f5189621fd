package io.cairn.system.mount;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.system.MountProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A third mount, which writes behind. */
abstract class WriteBehindCases extends Cases {
    private static final long SEED = Long.getLong("cairn.seed", 1);
    private static final int ROUNDS = Integer.getInteger("cairn.rounds", 6);

    WriteBehindCases(TwoMounts site) {
        super(site);
    }

    /** Mounts that alternate get no directory to themselves, so here one works alone in each, before the other looks. */
    @Test
    void theOtherMountSeesEachBurstAtOnceAndUmountWaitsForTheLast(@TempDir Path local) throws Exception {
        Path root = site.directory.resolve("behind");
        try (MountProcess mount = MountProcess.launch(root, site.cluster.credential(), 0, "-o", "rw,Write_Behind")) {
            mount.awaitMounted();
            Random random = new Random(SEED);
            for (int round = 0; round < ROUNDS; round++) {
                Path own = Files.createDirectories(root.resolve(name, round + "/own"));
                burst(random, own, b.resolve(round + "/own"), Files.createDirectory(local.resolve("" + round)));
            }
            assertThat(sh("""
                    mkdir -p behind$P/last/d; cd behind$P/last/d
                    for i in $(seq 50); do echo $i > draft; mv draft f$i; done
                    cd "$OLDPWD"; cairn umount behind > /dev/null; cat $B/last/d/f50; ls $B/last/d | wc -l
                    """)).isEqualTo("50\n50\n");
            assertThat(mount.log()).doesNotContain("lost");
        }
    }

    @Test
    void optionsThatCannotWorkAreRefused() throws Exception {
        site.shell.run("cairn mount --write-behind --stale-ok c").failedWith(2, "only one");
        site.shell.run("cairn mount -o writeback c").failedWith(2, "'writeback'", "write-behind");
        site.shell.run("cairn up --write-behind").failedWith(2, "--mount");
    }

    private static void burst(Random random, Path own, Path elsewhere, Path local) throws IOException {
        RandomOperations operations = new RandomOperations(random);
        try (RandomOperations.Place worker = new RandomOperations.Place(own);
                RandomOperations.Place viewer = new RandomOperations.Place(elsewhere);
                RandomOperations.Place model = new RandomOperations.Place(local)) {
            for (int left = 20 + random.nextInt(100); left > 0; left--) {
                RandomOperations.Operation operation = operations.next();
                assertThat(operation.outcomeOn(worker))
                        .as("seed %d in %s: %s", SEED, own, operation)
                        .isEqualTo(operation.outcomeOn(model));
            }
            assertThat(viewer.describeTree()).isEqualTo(model.describeTree());
        }
    }
}
