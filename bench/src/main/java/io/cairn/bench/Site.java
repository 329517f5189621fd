package io.cairn.bench;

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
import java.util.concurrent.TimeUnit;

/** The directory and the hundred loopback ports that one system has to itself, and the programs that it runs there. */
final class Site {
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

    Site(Path directory, int firstPort) {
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

    Path directory() {
        return directory;
    }

    int port(int offset) {
        return firstPort + offset;
    }

    /** Starts a program whose output goes to a log of the given name. */
    Process start(String name, ProcessBuilder command) throws IOException {
        Process process =
                command.redirectErrorStream(true).redirectOutput(log(name)).start();
        started.put(name, process);
        return process;
    }

    /** Runs a program to its end. */
    void run(String name, ProcessBuilder command) throws IOException, InterruptedException {
        Process process = start(name, command);
        if (!process.waitFor(PATIENCE) || process.exitValue() != 0) {
            throw failure(name, "failed");
        }
    }

    /** Waits until the kernel has written out everything on this file system. */
    void sync() throws IOException, InterruptedException {
        run("sync", new ProcessBuilder("sync", "--file-system", directory.toString()));
    }

    /** Waits until a program's log has said something so many times. */
    void awaitLog(String name, String words, int times) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (Files.readString(log(name).toPath())
                        .lines()
                        .filter(line -> line.contains(words))
                        .count()
                < times) {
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

    static List<String> java(List<String> options, List<String> arguments) {
        List<String> command = new ArrayList<>(JAVA);
        command.addAll(options);
        command.addAll(arguments);
        return command;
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
