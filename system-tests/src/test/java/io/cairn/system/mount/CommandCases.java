package io.cairn.system.mount;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.cli.local.LocalCluster;
import io.cairn.system.MountProcess;
import io.cairn.system.command.Shell;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

abstract class CommandCases extends Cases {
    CommandCases(TwoMounts site) {
        super(site);
    }

    @Test
    void aBackgroundMountIsReadOnlyIfAskedAndStaysWhileItIsInUse() throws Exception {
        sh("echo kept > $A/f");
        try {
            assertThat(sh("cairn mount --read-only 'c d'/; cat 'c d'$P/f; grep -F 'c\\040d' /proc/mounts"))
                    .contains("Cairn is mounted at", "kept\n", "fuse.cairn ro,nosuid,nodev");
            assertThat(site.shell.run("touch 'c d/new'").err()).contains("Read-only file system");
            site.shell.run("cairn mount 'c d'").failedWith(1, "mounted there already");
            site.shell.run("exec 3< 'c d'; cairn umount 'c d'").failedWith(1, "busy", "--force");
        } finally {
            sh("cairn umount 'c d'");
        }
        assertThat(site.directory.resolve("c d")).isEmptyDirectory();
        site.shell.run("cairn umount 'c d'").failedWith(1, "not mounted");
    }

    @Test
    void aSnapshotHasWhatAMountBufferedAndAReadOnlyOneRefusesChanges() throws Exception {
        assertThat(sh("""
                mkdir $A/d; exec 3> $A/d/f; echo old >&3
                cairn snapshot --read-only $P/d $P/s
                echo new >&3; cat $B/s/f $B/d/f
                """)).isEqualTo("old\nold\nnew\n");
        for (String change : List.of(": >> $B/s/f", "touch $B/s/g", "chmod 600 $B/s/f", "rm $B/s/f", "mv $B/s/f $B")) {
            assertThat(sh("! (" + change + ") 2>&1")).contains("Read-only file system");
        }
        assertThat(sh("cairn rm -r $P/s; ls $B")).isEqualTo("d\n");
    }

    @Test
    void umountClearsAMountWhoseProcessDied() throws Exception {
        try (MountProcess mount = MountProcess.launch(site.directory.resolve("dead"), site.cluster.credential(), 0)) {
            mount.awaitMounted().process().destroyForcibly().waitFor();
            Shell.Outcome outcome = site.shell.run("cairn umount dead");
            assertThat(outcome.status()).isZero();
            assertThat(outcome.err()).contains("had ended");
            assertThat(mount.root()).isEmptyDirectory();
        }
    }

    @Tag("slow")
    @Test
    void upMountsAndDownUnmountsWithNothingLost(@TempDir Path elsewhere) throws Exception {
        Shell shell = new Shell(elsewhere);
        try {
            shell.ok("cairn up --mount m --port " + LocalCluster.freePort() + "; cairn up --mount m");
            assertThat(shell.run("exec 3> m/f; echo buffered >&3; cairn down").err())
                    .contains("was in use");
            assertThat(elsewhere.resolve("m")).isEmptyDirectory();
            shell.run("cairn mount m").failedWith(1, "is not running");
            assertThat(shell.ok("cairn up --mount m > /dev/null; cat m/f")).isEqualTo("buffered\n");
        } finally {
            shell.ok("cairn down");
        }
    }
}
