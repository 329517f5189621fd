package io.cairn.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cairn.protocol.Formats;
import io.cairn.protocol.PrivateFiles;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.Properties;

/**
 * What a local cluster remembers about itself.
 *
 * @param founded false until the cluster first takes writes. Until then it has no credential, and so holds no data.
 */
record ClusterFile(int port, int nodes, int disksPerNode, Duration gracePeriod, boolean founded) {
    static final String NAME = "cluster.conf";
    private static final int FORMAT = 1;

    static Optional<ClusterFile> load(Path home) throws IOException {
        Path file = home.resolve(NAME);
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        Properties values = new Properties();
        try {
            values.load(new StringReader(Files.readString(file)));
            Formats.require(file, get(values, "format"), FORMAT);
            return Optional.of(new ClusterFile(
                    Integer.parseInt(get(values, "port")),
                    Integer.parseInt(get(values, "nodes")),
                    Integer.parseInt(get(values, "disks")),
                    Duration.parse(get(values, "grace")),
                    !get(values, "founded").equals("false")));
        } catch (IllegalArgumentException | DateTimeParseException e) {
            throw new IOException("cannot use %s: %s. Correct the file.".formatted(file, e.getMessage()), e);
        }
    }

    void save(Path home) throws IOException {
        String text = """
                # A local Cairn cluster. 'cairn up' keeps this file.
                format=%s
                port=%s
                nodes=%s
                disks=%s
                grace=%s
                founded=%s
                """.formatted(FORMAT, port, nodes, disksPerNode, gracePeriod, founded);
        PrivateFiles.write(home.resolve(NAME), text.getBytes(UTF_8));
    }

    ClusterFile withNodes(int count) {
        return new ClusterFile(port, count, disksPerNode, gracePeriod, founded);
    }

    ClusterFile asFounded() {
        return new ClusterFile(port, nodes, disksPerNode, gracePeriod, true);
    }

    private static String get(Properties values, String name) {
        String value = values.getProperty(name);
        if (value == null) {
            throw new IllegalArgumentException("it has no '" + name + "' line");
        }
        return value.strip();
    }
}
