package io.cairn.bench.rig;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** A run's directory and ports. Closing it ends every process and mount that the run started, and so does Ctrl-C. */
public final class Workspace implements AutoCloseable {
    private final Path directory;
    private final boolean keep;
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private final List<Site> sites = new CopyOnWriteArrayList<>();
    private final List<Path> sockets = new ArrayList<>();
    private int nextPort;

    public Workspace(Path parent, int firstPort, boolean keep) throws IOException {
        this.directory = Files.createTempDirectory(Files.createDirectories(parent), "run-")
                .toAbsolutePath();
        this.nextPort = firstPort;
        this.keep = keep;
        if (keep) {
            System.err.println("The data and logs will stay in " + directory);
        }
        Thread owner = Thread.currentThread();
        // The owner cleans up, so that nothing is started behind its back. Ending the processes frees it from a pipe.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (closed.isDone()) {
                return;
            }
            System.err.println("bench: interrupted. Stopping the servers.");
            // The failures that follow are of our own making.
            System.setErr(new PrintStream(OutputStream.nullOutputStream()));
            owner.interrupt();
            endProcesses();
            closed.join();
        }));
    }

    public Site newSite(String name) throws IOException {
        Site site = new Site(directory.resolve(name), nextPort);
        nextPort += Site.PORTS;
        site.claim();
        sites.add(site);
        return site;
    }

    public String fileSystem() throws IOException {
        return Files.getFileStore(directory).type();
    }

    @Override
    public synchronized void close() throws IOException {
        try {
            endProcesses();
            for (Site site : sites) {
                unmount(site);
            }
            for (Path socket : sockets) {
                Files.deleteIfExists(socket);
            }
            if (!keep) {
                delete();
            }
        } finally {
            closed.complete(true);
        }
    }

    /** All at once, since a program that waits on a mount cannot die before the mount's daemon does. */
    private synchronized void endProcesses() {
        sites.forEach(site -> sockets.addAll(new Network(site).sockets()));
        for (Processes left = running(); !left.all().isEmpty(); left = running()) {
            left.end();
        }
    }

    private Processes running() {
        return sites.stream()
                .map(site -> new Network(site).residents())
                .reduce(Processes.descendants(), Processes::with);
    }

    /** A daemon may have removed its mount, or never have made it, so the exit status says nothing. */
    private static void unmount(Site site) throws IOException {
        Network network = new Network(site);
        if (network.exists()) {
            new ProcessBuilder(
                            "umount",
                            "--lazy",
                            "--no-canonicalize",
                            MountPoint.of(site).path().toString(),
                            network.file().toString())
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start()
                    .onExit()
                    .join();
        }
    }

    private void delete() throws IOException {
        try (Stream<Path> tree = Files.walk(directory)) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }
}
