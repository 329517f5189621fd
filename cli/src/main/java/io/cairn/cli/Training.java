package io.cairn.cli;

import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.ClientOptions;
import io.cairn.protocol.auth.Credential;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The run that the launcher records for the JVM's ahead-of-time caches: the common commands, on a real cluster in
 * {@code CAIRN_HOME}. It leaves a node's recording as {@code node} in the scratch directory that is its one argument.
 */
final class Training {
    private static final String RECORDING = "recording";
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final int SMALL_FILES = 200;
    private static final int LARGE_FILE_BYTES = 8 << 20;

    private Training() {}

    public static void main(String... arguments) throws IOException {
        Path scratch = Path.of(arguments[0]);
        LocalCluster cluster = new LocalCluster(
                ClientOptions.home(), List.of("-XX:AOTMode=record", "-XX:AOTConfiguration=" + RECORDING));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(cluster)));
        cluster.up(LocalCluster.Options.DEFAULT.port(LocalCluster.freePort()).timeout(PATIENCE));
        for (List<String> command : commands(scratch)) {
            run(cluster.credential(), command);
        }
        // Clients of real machines encrypt.
        Credential plain = Credential.load(cluster.credential());
        Path encrypting = scratch.resolve("credential");
        new Credential(plain.cluster(), plain.nodes(), plain.identity(), plain.secret(), true).save(encrypting);
        run(encrypting, List.of("put", scratch.resolve("tree/small/1").toString(), "/encrypted"));
        run(encrypting, List.of("invite"));
        cluster.down();
        // The node that led has loaded the most classes.
        List<Path> recordings = cluster.nodes().stream()
                .map(LocalNode::directory)
                .map(directory -> directory.resolve(RECORDING))
                .toList();
        Files.move(
                Collections.max(
                        recordings,
                        Comparator.comparingLong(file -> file.toFile().length())),
                scratch.resolve("node"));
    }

    private static void run(Path credential, List<String> command) throws IOException {
        Stream<String> option = Stream.of("--credential", credential.toString());
        if (Main.run(Stream.concat(option, command.stream()).toList()) != 0) {
            throw new IOException(command + " failed");
        }
    }

    private static void stop(LocalCluster cluster) {
        try {
            cluster.down();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<List<String>> commands(Path scratch) throws IOException {
        Path tree = scratch.resolve("tree");
        Files.createDirectories(tree.resolve("small"));
        for (int i = 0; i < SMALL_FILES; i++) {
            Files.write(tree.resolve("small/" + i), new byte[i * 40]);
        }
        Files.write(tree.resolve("large"), new byte[LARGE_FILE_BYTES]);
        Files.createSymbolicLink(tree.resolve("link"), Path.of("large"));
        return List.of(
                List.of("up"),
                List.of("status"),
                List.of("status", "--json"),
                List.of("events"),
                List.of("put", "-r", tree.toString(), "/tree"),
                List.of("get", "-r", "/tree", scratch.resolve("copy").toString()),
                List.of("cat", "/tree/small/0"),
                List.of("tail", "/tree/small/0"),
                List.of("policy", "/tree"),
                List.of("ls", "/"),
                List.of("ls", "-l", "/tree"),
                List.of("ls", "--json", "/tree"),
                List.of("stat", "/tree/link"),
                List.of("mkdir", "-p", "/a/b"),
                List.of("mv", "/tree", "/a/b"),
                List.of("chmod", "go-w", "/a"),
                List.of("chown", "0:0", "/a"),
                List.of("du", "-sh", "/"),
                List.of("df", "-h"),
                List.of("locate", "/a/b/tree/large"),
                List.of("rm", "-r", "/a"),
                List.of("node", "run", "--help"),
                List.of("rm", "--help"));
    }
}
