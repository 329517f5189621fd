package io.cairn.system.mount;

import io.cairn.cli.local.LocalCluster;
import io.cairn.system.command.Shell;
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

    TwoMounts(Path directory) throws IOException {
        this.directory = directory;
        shell = new Shell(directory);
        cluster = new LocalCluster(shell.home(), List.of("-XX:TieredStopAtLevel=1"));
    }

    void start() throws IOException {
        cluster.up(LocalCluster.Options.DEFAULT.port(LocalCluster.freePort()));
        for (String name : List.of("a", "b")) {
            mounts.add(MountProcess.launch(directory.resolve(name), cluster.credential(), 0));
        }
        for (MountProcess mount : mounts) {
            mount.awaitMounted();
        }
    }

    @Override
    public void close() throws IOException {
        for (MountProcess mount : mounts) {
            mount.close();
        }
        cluster.down();
    }
}
