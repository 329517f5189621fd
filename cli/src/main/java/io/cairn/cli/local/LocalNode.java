package io.cairn.cli.local;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.cairn.cli.console.Console;
import io.cairn.cli.os.ProcessStat;
import io.cairn.node.NodeConfig;
import io.cairn.protocol.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** One node of a {@link LocalCluster}, and its process if it has one. */
public final class LocalNode {
    private static final Duration POLL = Duration.ofMillis(10);

    private final String name;
    private final Path directory;
    private final InetSocketAddress address;
    private final int dashboardPort;
    private final int diskCount;
    private final List<String> jvmFlags;

    LocalNode(Path home, ClusterFile cluster, int number, List<String> jvmFlags) {
        this.name = "node" + number;
        this.directory = home.resolve(name);
        this.address = Ports.address(cluster.port() + number - 1);
        int offset = NodeConfig.DASHBOARD_OFFSET + number - 1;
        this.dashboardPort = offset < Ports.PER_CLUSTER ? cluster.port() + offset : 0;
        this.diskCount = cluster.disksPerNode();
        this.jvmFlags = jvmFlags;
    }

    public String name() {
        return name;
    }

    public Path directory() {
        return directory;
    }

    public InetSocketAddress address() {
        return address;
    }

    /** 0 for a node past the twentieth, for which the cluster has no port left. */
    int dashboardPort() {
        return dashboardPort;
    }

    public List<Path> disks() {
        return IntStream.rangeClosed(1, diskCount)
                .mapToObj(number -> directory.resolve("disk" + number))
                .toList();
    }

    /** Empty unless the process that was last started for this node is still there. */
    public OptionalLong pid() {
        return process().map(process -> OptionalLong.of(process.pid())).orElse(OptionalLong.empty());
    }

    public boolean isRunning() {
        return process().isPresent();
    }

    /** Starts the node's process from this JVM's class path, unless it runs, and does not wait for it. */
    public void start() throws IOException {
        if (isRunning()) {
            return;
        }
        Ports.requireFree(address);
        PrivateFiles.write(output(), new byte[0]);
        // Cut loose from the caller's terminal. The pid stays the same.
        List<String> command = new ArrayList<>(List.of("setsid"));
        command.addAll(NodeJvm.command(directory, jvmFlags));
        Process process = new ProcessBuilder(command)
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(output().toFile())
                .start();
        try {
            Optional<ProcessStat> started = ProcessStat.of(process.pid());
            if (started.isPresent()) {
                PrivateFiles.write(pidFile(), fingerprint(started.get()).getBytes(ISO_8859_1));
            }
        } catch (IOException e) {
            process.destroyForcibly();
            throw e;
        }
    }

    /** Ends the process as a crash would, and returns once it is gone. */
    public void kill() throws IOException {
        process().flatMap(process -> ProcessHandle.of(process.pid())).ifPresent(ProcessHandle::destroyForcibly);
        if (!awaitExit(System.nanoTime() + Duration.ofSeconds(30).toNanos())) {
            throw new IOException(name + " was killed but has not ended. One of its disks may be stuck.");
        }
    }

    /** A frozen process would not see the request, so it is killed. That loses nothing that was acknowledged. */
    void askToStop() {
        process()
                .ifPresent(process -> ProcessHandle.of(process.pid())
                        .ifPresent(process.frozen() ? ProcessHandle::destroyForcibly : ProcessHandle::destroy));
    }

    boolean awaitExit(long deadline) {
        while (isRunning() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(POLL.toNanos());
        }
        return !isRunning();
    }

    /** Why the process ended, as far as it said. */
    String lastWords() throws IOException {
        return Console.firstErrorIn(output()).orElse("its process ended. See " + output() + " and the log beside it.");
    }

    private Optional<ProcessStat> process() {
        try {
            String recorded = Files.readString(pidFile(), ISO_8859_1);
            Optional<ProcessStat> process =
                    ProcessStat.of(Long.parseLong(recorded.lines().findFirst().orElse("")));
            return process.isPresent() && fingerprint(process.get()).equals(recorded) ? process : Optional.empty();
        } catch (IOException | NumberFormatException neverStarted) {
            return Optional.empty();
        }
    }

    /** Matches no later process with the same pid, and is worthless in a copy of the directory. */
    private String fingerprint(ProcessStat process) throws IOException {
        Object inode =
                Files.readAttributes(directory, BasicFileAttributes.class).fileKey();
        return process.pid() + "\n" + process.birth() + " " + inode + "\n";
    }

    private Path pidFile() {
        return directory.resolve("node.pid");
    }

    private Path output() {
        return directory.resolve("node.out");
    }
}
