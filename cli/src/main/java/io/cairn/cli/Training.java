package io.cairn.cli;

import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.ClientOptions;
import java.io.IOException;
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

    private Training() {}

    public static void main(String... arguments) throws IOException {
        Path scratch = Path.of(arguments[0]);
        LocalCluster cluster = new LocalCluster(
                ClientOptions.home(), List.of("-XX:AOTMode=record", "-XX:AOTConfiguration=" + RECORDING));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Main.run(List.of("down"))));
        cluster.up(LocalCluster.Options.DEFAULT.port(LocalCluster.freePort()).timeout(PATIENCE));
        for (List<String> command : commands(scratch)) {
            Stream<String> credential =
                    Stream.of("--credential", cluster.credential().toString());
            if (Main.run(Stream.concat(credential, command.stream()).toList()) != 0) {
                throw new IOException(command + " failed");
            }
        }
        cluster.down();
        // The node that led has loaded the most classes.
        List<Path> recordings = cluster.nodes().stream()
                .map(LocalNode::directory)
                .map(directory -> directory.resolve(RECORDING))
                .toList();
        Files.move(
                Collections.max(
                        recordings, Comparator.comparing(file -> file.toFile().length())),
                scratch.resolve("node"));
    }

    private static List<List<String>> commands(Path scratch) throws IOException {
        return List.of(List.of("up"), List.of("status"));
    }
}
