package io.cairn.bench.rig;

import java.io.File;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The directory and the hundred loopback ports that one system has to itself, and the programs that it runs there. */
public final class Site {
    static final int PORTS = 100;

    private static final List<String> JAVA = List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow");
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final int QUOTED_LOG_CHARACTERS = 3000;

    private final Path directory;
    private final int firstPort;
    private final Map<String, Process> started = new HashMap<>();

    /** Something that becomes true. */
    public interface Condition {
        boolean holds() throws IOException, InterruptedException;
    }

    public Site(Path directory, int firstPort) {
        this.directory = directory;
        this.firstPort = firstPort;
    }

    /** Makes the directory. A port in use is refused, lest the benchmark talk to someone else's server. */
    void claim() throws IOException {
        for (int port = firstPort; port < firstPort + PORTS; port++) {
            try {
                new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
            } catch (BindException e) {
                throw new IOException("port " + port + " is in use. Choose other ports with --port.", e);
            }
        }
        Files.createDirectory(directory);
    }

    public Path directory() {
        return directory;
    }

    public int port(int offset) {
        return firstPort + offset;
    }

    public Path write(String file, String text) throws IOException {
        return Files.writeString(directory.resolve(file), text);
    }

    /** Starts a program whose output goes to a log of the given name. */
    public Process start(String name, ProcessBuilder command) throws IOException {
        Process process =
                command.redirectErrorStream(true).redirectOutput(log(name)).start();
        started.put(name, process);
        return process;
    }

    /** Runs a program to its end. */
    public void run(String name, ProcessBuilder command) throws IOException, InterruptedException {
        Process process = start(name, command);
        if (!process.waitFor(PATIENCE) || process.exitValue() != 0) {
            throw failure(name, "failed");
        }
    }

    /** Runs a program to its end, and gives the seconds that it took. */
    public double time(String name, ProcessBuilder command) throws IOException, InterruptedException {
        long start = System.nanoTime();
        run(name, command);
        return (System.nanoTime() - start) / 1e9;
    }

    public ProcessHandle process(String name) {
        return Objects.requireNonNull(started.get(name)).toHandle();
    }

    /** Ends the programs that were started here. */
    public void stop() {
        new Processes(started.values().stream().map(Process::toHandle).toList()).end();
    }

    /** The lines that the last program of this name has written. */
    public Stream<String> output(String name) throws IOException {
        return Files.readString(log(name).toPath()).lines();
    }

    /** Waits until the kernel has written out everything on this file system. */
    public void sync() throws IOException, InterruptedException {
        run("sync", new ProcessBuilder("sync", "--file-system", directory.toString()));
    }

    /** Makes the kernel forget the pages of the large files here. */
    public void dropCache() throws IOException, InterruptedException {
        sync();
        String each = "-ignore_readdir_race -type f -size +64k -exec dd if={} iflag=nocache count=0 status=none ;";
        ProcessBuilder find = new ProcessBuilder("find", directory.toString());
        find.command().addAll(List.of(each.split(" ")));
        run("drop-cache", find);
    }

    /** Waits until a program's log has said something so many times. */
    public void awaitLog(String name, String words, int times) throws IOException, InterruptedException {
        await(name, () -> output(name).filter(line -> line.contains(words)).count() >= times);
    }

    /** Waits until a program is ready. It fails as soon as any of this site's programs has. */
    public void await(String name, Condition ready) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!ready.holds()) {
            for (Map.Entry<String, Process> daemon : started.entrySet()) {
                if (!daemon.getValue().isAlive() && daemon.getValue().exitValue() != 0) {
                    throw failure(daemon.getKey(), "ended");
                }
            }
            if (System.nanoTime() - deadline > 0) {
                throw failure(name, "did not get ready");
            }
            TimeUnit.MILLISECONDS.sleep(50);
        }
    }

    public static List<String> java(List<String> options, List<String> arguments) {
        List<String> command = new ArrayList<>(JAVA);
        command.addAll(options);
        command.addAll(arguments);
        return command;
    }

    /** What follows {@code java} to run one of the benchmark's own classes, on the same build of Cairn. */
    public static List<String> program(Class<?> main, String... arguments) {
        Stream<String> properties = Stream.of("java.library.path", "java.class.path", "cairn.node.aot")
                .map(name -> "-D" + name + "=" + System.getProperty(name));
        return Stream.of(properties, Stream.of(main.getName()), Stream.of(arguments))
                .flatMap(words -> words)
                .toList();
    }

    private File log(String name) {
        return directory.resolve(name + ".log").toFile();
    }

    private IOException failure(String name, String what) throws IOException {
        String log = Files.readString(log(name).toPath());
        return new IOException(directory.getFileName() + "'s " + name + " " + what + ". Its log ends:\n"
                + log.substring(Math.max(0, log.length() - QUOTED_LOG_CHARACTERS)));
    }
}
