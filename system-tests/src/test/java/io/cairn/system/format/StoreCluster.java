package io.cairn.system.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.Cairn;
import io.cairn.node.backup.Backup;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.system.Jvms;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stores a cluster of today's format in {@code target/stored}. It runs only when named: see docs/formats.md. */
class StoreCluster {
    private static final String NOTICE = "TEST DATA. The keys of this cluster are public, and protect nothing.\n";

    /** Logs, what tells of processes and their addresses, and the open databases, which every start makes anew. */
    private static final String LEFT_OUT =
            "node\\d/(node\\.(?!conf).*|logs/.*)|.*/LOG[^/]*|credential\\.nodes|.*/group-\\d/state/.*";

    private final Map<String, byte[]> files = new TreeMap<>();

    /** Sessions and RocksDB store the host's name, so it runs under another, and on a network of its own. */
    @Test
    void inNamespaces(@TempDir Path scratch) throws IOException {
        List<String> command = new ArrayList<>(List.of("unshare", "--map-root-user", "--net", "--uts"));
        command.addAll(List.of("sh", "-c", "hostname example && ip link set lo up && exec \"$@\"", "sh"));
        command.addAll(Jvms.client(StoreCluster.class));
        command.addAll(List.of(scratch.toString(), "target/stored"));
        StoredHome.run(command.toArray(String[]::new));
    }

    public static void main(String... arguments) throws IOException {
        Path output = Files.createDirectories(Path.of(arguments[1]));
        StoredHome home = new StoredHome(Path.of(arguments[0]));
        StoreCluster generator = new StoreCluster();
        generator.fillCheckpoints(home);
        home.moveTo(StoredHome.HOST, StoredHome.PORT);
        Files.write(output.resolve(StoredHome.MANIFEST), generator.fillLogsAndCrash(home));
        pack(home, output.resolve(StoredHome.ARCHIVE));
    }

    private void fillCheckpoints(StoredHome home) throws IOException {
        List<String> flags = Jvms.nodeFlags();
        flags.add("-Dcairn.checkpoint.bytes=4000");
        LocalCluster cluster = new LocalCluster(home.directory(), flags);
        try {
            cluster.up(LocalCluster.Options.DEFAULT.port(StoredHome.PORT).nodes(StoredHome.NODES));
            try (Furnishing furnishing = new Furnishing(cluster.clientOptions(), files)) {
                furnishing.begin();
            }
            awaitRest(cluster);
        } finally {
            cluster.down();
        }
    }

    /** Returns the manifest. */
    private List<String> fillLogsAndCrash(StoredHome home) throws IOException {
        LocalCluster cluster = new LocalCluster(home.directory(), Jvms.nodeFlags());
        List<String> lines;
        try {
            cluster.startNodes();
            awaitRest(cluster);
            try (Furnishing furnishing = new Furnishing(cluster.clientOptions(), files);
                    Manifest manifest = new Manifest(cluster.clientOptions())) {
                furnishing.goOn(home);
                awaitRest(cluster);
                Backup.take(cluster.clientOptions(), home.backup());
                lines = manifest.ofAll();
                furnishing.writeLast();
                lines.removeIf(line -> line.startsWith(Furnishing.LAST_WRITTEN + " "));
                lines.addAll(manifest.of(Furnishing.LAST_WRITTEN));
            }
        } finally {
            for (LocalNode node : cluster.nodes()) {
                node.kill();
            }
        }
        files.forEach((path, bytes) -> {
            String line = path + " sha256: " + Manifest.digest(bytes);
            if (path.startsWith("/deleted/")) {
                lines.add(StoredClusterTest.ONCE_RESTORED + line);
            } else {
                assertThat(lines).contains(line);
            }
        });
        return lines;
    }

    private static void awaitRest(LocalCluster cluster) {
        await().atMost(Duration.ofMinutes(1))
                .during(Duration.ofSeconds(3))
                .ignoreExceptions()
                .until(() -> {
                    try (Cairn cairn = Cairn.connect(cluster.clientOptions())) {
                        ClusterStatus status = cairn.status();
                        return status.getHealth() == ClusterStatus.Health.OK
                                && status.getMovingGroups() == 0
                                && status.getShardsList().stream()
                                        .allMatch(shard ->
                                                shard.getMembersCount() == StoredHome.NODES && !shard.getMoving());
                    }
                });
    }

    private static void pack(StoredHome home, Path archive) throws IOException {
        List<String> withLastWords = new ArrayList<>();
        for (Path file : filesIn(home.directory())) {
            String name = file.getFileName().toString();
            String bytes = Files.readString(file, ISO_8859_1);
            if (home.directory().relativize(file).toString().matches(LEFT_OUT)) {
                Files.delete(file);
                continue;
            }
            assertThat(bytes.contains(home.directory().toString()))
                    .as("%s names the directory", file)
                    .isFalse();
            if (name.matches("cluster\\.key|.*credential")) {
                Files.writeString(file, "# " + NOTICE + bytes, ISO_8859_1);
            }
            if (bytes.contains(new String(Furnishing.LAST_WORDS, UTF_8))) {
                withLastWords.add(name);
            }
        }
        assertThat(withLastWords)
                .as("where the last write is. If a disk has taken a checkpoint since, run this again")
                .hasSize(StoredHome.NODES)
                .allMatch(name -> name.startsWith("journal-"));
        assertThat(filesIn(home.directory()))
                .as("the groups' checkpoints")
                .filteredOn(file -> file.toString().matches(".*/checkpoints/[0-9-]+/CURRENT"))
                .map(file -> file.getParent().getParent())
                .satisfies(all -> assertThat(all.stream().distinct()).hasSize(3 * StoredHome.NODES));
        Files.writeString(home.directory().resolve("README"), NOTICE);
        StoredHome.run(
                "tar",
                "--create",
                "--file=" + archive,
                "--use-compress-program=gzip -9n",
                "--directory=" + home.directory(),
                "--sort=name",
                "--numeric-owner",
                "--mtime=@0",
                ".");
    }

    private static List<Path> filesIn(Path directory) throws IOException {
        try (Stream<Path> tree = Files.walk(directory)) {
            return tree.filter(Files::isRegularFile).toList();
        }
    }
}
