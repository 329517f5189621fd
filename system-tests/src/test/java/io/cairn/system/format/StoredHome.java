package io.cairn.system.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.cli.local.LocalCluster;
import io.cairn.protocol.auth.Credential;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The directory of a stored local cluster, with what is kept beside its own files. */
record StoredHome(Path directory) {
    static final int NODES = 3;
    static final String ARCHIVE = "test-cluster.tar.gz";
    static final String MANIFEST = "manifest.txt";

    /** Where the nodes were when they were stored: on loopback, at an address that nothing else uses. */
    static final String HOST = "127.86.49.1";

    static final int PORT = 9640;

    static List<InetSocketAddress> addresses(String host, int firstPort) {
        return IntStream.range(0, NODES)
                .mapToObj(index -> new InetSocketAddress(host, firstPort + index))
                .toList();
    }

    static void run(String... command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = String.join("\n", process.inputReader().lines().toList());
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
    }

    Path backup() {
        return directory.resolve("backup");
    }

    Path joinToken() {
        return directory.resolve("join-token");
    }

    Path credentialOf(String user) {
        return directory.resolve(user + ".credential");
    }

    /** Gives the stopped nodes other addresses, as their operator would. */
    void moveTo(String host, int firstPort) throws IOException {
        edit(directory.resolve("cluster.conf"), values -> values.setProperty("port", Integer.toString(firstPort)));
        for (int number = 1; number <= NODES; number++) {
            int port = firstPort + number - 1;
            edit(directory.resolve("node" + number).resolve("node.conf"), values -> {
                values.setProperty("address", host + ":" + port);
                values.setProperty("dashboard", "0");
                values.setProperty("join.1", host + ":" + firstPort);
            });
        }
        Path credential = new LocalCluster(directory).credential();
        Credential.load(credential).withNodes(addresses(host, firstPort)).save(credential);
    }

    private static void edit(Path file, Consumer<Properties> change) throws IOException {
        Properties values = new Properties();
        try (Reader in = Files.newBufferedReader(file)) {
            values.load(in);
        }
        change.accept(values);
        try (Writer out = Files.newBufferedWriter(file)) {
            values.store(out, null);
        }
    }
}
