package io.cairn.system.mount;

import io.cairn.cli.local.LocalCluster;
import io.cairn.system.Jvms;
import io.cairn.system.MountProcess;
import io.cairn.system.command.Shell;
import io.cairn.system.moves.ForcedMoves;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A local cluster with two mounts. Scripts run beside the mounts, which are {@code a} and {@code b}. */
final class TwoMounts implements Closeable {
    final Path directory;
    final Shell shell;
    final LocalCluster cluster;
    final List<MountProcess> mounts = new ArrayList<>();
    private ForcedMoves moves;

    TwoMounts(Path directory) throws IOException {
        this.directory = directory;
        shell = new Shell(directory);
        cluster = new LocalCluster(shell.home(), Jvms.nodeFlags());
    }

    void start(String... mountOptions) throws IOException {
        cluster.up(LocalCluster.Options.DEFAULT.port(LocalCluster.freePort()));
        moves = ForcedMoves.areWanted() ? ForcedMoves.start(cluster.clientOptions(), 1) : null;
        for (String name : List.of("a", "b")) {
            mounts.add(MountProcess.launch(directory.resolve(name), cluster.credential(), 0, mountOptions));
        }
        for (MountProcess mount : mounts) {
            mount.awaitMounted();
        }
    }

    @Override
    public void close() throws IOException {
        try (ForcedMoves _ = moves) {
            for (MountProcess mount : mounts) {
                mount.close();
            }
        } finally {
            cluster.down();
        }
    }
}
