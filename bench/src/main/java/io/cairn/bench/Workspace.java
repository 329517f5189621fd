package io.cairn.bench;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A run's directory and ports. Closing it ends every process that the run started, and so does Ctrl-C. */
final class Workspace implements AutoCloseable {
    private final Path directory;
    private final boolean keep;
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private int nextPort;

    Workspace(Path parent, int firstPort, boolean keep) throws IOException {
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
            Processes.descendants().end();
            closed.join();
        }));
    }

    Site newSite(String name) throws IOException {
        Site site = new Site(directory.resolve(name), nextPort);
        nextPort += Site.PORTS;
        site.claim();
        return site;
    }

    String fileSystem() throws IOException {
        return Files.getFileStore(directory).type();
    }

    @Override
    public void close() throws IOException {
        try {
            Processes.descendants().end();
            if (!keep) {
                delete();
            }
        } finally {
            closed.complete(true);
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
