package io.cairn.bench.contender;

import io.cairn.bench.driver.MountSubject;
import io.cairn.bench.rig.MountPoint;
import io.cairn.bench.rig.Network;
import io.cairn.bench.rig.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A contender that runs in a network namespace of its own, and is used through a mount. */
abstract class Mounted implements Contender {
    final Site site;
    final Network network;
    final Path mountPoint;

    Mounted(Site site) {
        this.site = site;
        this.network = new Network(site);
        this.mountPoint = MountPoint.of(site).path();
    }

    /** Starts the servers and the mount inside the network, and returns when files get three replicas. */
    abstract void startAndMount() throws IOException, InterruptedException;

    @Override
    public final void start() throws IOException, InterruptedException {
        network.create();
        Files.createDirectory(mountPoint);
        startAndMount();
    }

    @Override
    public final List<String> driverArguments() {
        return MountSubject.driverArguments(site, "calls");
    }

    @Override
    public final ProcessBuilder listRoot() {
        return new ProcessBuilder("ls", mountPoint.toString());
    }

    /** Starts a program that serves the mount in the foreground, and waits until it does. */
    final void mount(String... command) throws IOException, InterruptedException {
        site.start("mount", network.inside(command));
        site.await("mount", MountPoint.of(site)::isMounted);
    }

    /** The packages are left to the user, since installing them also starts services. */
    static void requirePackages(String packages, String... files) throws IOException {
        for (String file : files) {
            if (!Files.exists(Path.of(file))) {
                throw new IOException(
                        file + " is missing. Run 'apt-get install " + packages + "', or choose others with --systems.");
            }
        }
    }
}
