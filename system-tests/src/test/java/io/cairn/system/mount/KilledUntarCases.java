package io.cairn.system.mount;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.system.MountProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

abstract class KilledUntarCases extends Cases {
    private static final long SEED = Long.getLong("cairn.seed", 1);
    private static final int KILLS = Integer.getInteger("cairn.kills", 100);
    private static final int ENTRIES = 600;

    private final Random random = new Random(SEED);

    @TempDir
    Path local;

    KilledUntarCases(TwoMounts site) {
        super(site);
    }

    /** The trees are looked at after the last kill, since a dead mount keeps its directories for 10 s. */
    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void aMountThatIsKilledDuringAnUntarLeavesAPrefixOfTheArchive() throws Exception {
        List<String> order = makeArchive();
        try (Cairn cairn = Cairn.connect(site.cluster.clientOptions())) {
            for (int kill = 0; kill < KILLS; kill++) {
                cairn.createDirectories(CairnPath.of(name).resolve("" + kill));
            }
        }
        for (int kill = 0; kill < KILLS; kill++) {
            untarAndKill(kill, 1 + random.nextInt(order.size()));
        }
        List<Integer> lengths = new ArrayList<>();
        for (int kill = 0; kill < KILLS; kill++) {
            lengths.add(checkPrefix(b.resolve("" + kill), order));
        }
        System.out.println("Entries left of " + order.size() + ": " + lengths);
        assertThat(lengths).anyMatch(length -> length > 0 && length < order.size());
    }

    private List<String> makeArchive() throws IOException, InterruptedException {
        List<Path> directories = new ArrayList<>(List.of(Files.createDirectory(local.resolve("src"))));
        for (int i = 0; i < ENTRIES; i++) {
            Path path = directories.get(random.nextInt(directories.size())).resolve("e" + i);
            switch (random.nextInt(12)) {
                case 0 -> directories.add(Files.createDirectory(path));
                case 1 -> Files.createSymbolicLink(path, Path.of("target" + i));
                default -> {
                    byte[] bytes = new byte[random.nextInt(random.nextInt(100) == 0 ? 2 << 20 : 20_000)];
                    random.nextBytes(bytes);
                    Files.write(path, bytes);
                }
            }
        }
        return sh("cd '%s'; tar --create --verbose --file all.tar src".formatted(local))
                .lines()
                .map(line -> line.replaceAll("/$", ""))
                .toList();
    }

    /** Kills the mount up to 20 ms after tar(1) has come to this entry. */
    private void untarAndKill(int kill, int entry) throws IOException, InterruptedException {
        Path root = site.directory.resolve("killed");
        try (MountProcess mount = MountProcess.launch(root, site.cluster.credential(), 0, "--write-behind")) {
            mount.awaitMounted();
            Process tar = new ProcessBuilder("tar", "--extract", "--verbose", "--file", local + "/all.tar")
                    .directory(root.resolve(name, "" + kill).toFile())
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            assertThat(tar.inputReader().lines().limit(entry)).hasSize(entry);
            TimeUnit.MICROSECONDS.sleep(random.nextInt(20_000));
            mount.process().destroyForcibly().waitFor();
            tar.destroyForcibly().waitFor();
        }
    }

    /** Only the last file, which tar may have had open, can be short. */
    private int checkPrefix(Path left, List<String> order) throws IOException {
        List<String> found;
        try (Stream<Path> paths = Files.walk(left)) {
            found = paths.skip(1).map(path -> left.relativize(path).toString()).toList();
        }
        List<String> prefix = order.subList(0, found.size());
        assertThat(found).as("in %s", left).containsExactlyInAnyOrderElementsOf(prefix);
        for (String entry : prefix) {
            Path copy = left.resolve(entry);
            Path original = local.resolve(entry);
            if (Files.isSymbolicLink(original)) {
                assertThat(Files.readSymbolicLink(copy)).isEqualTo(Files.readSymbolicLink(original));
            } else if (Files.isRegularFile(original, NOFOLLOW_LINKS)) {
                byte[] bytes = Files.readAllBytes(copy);
                byte[] whole = Files.readAllBytes(original);
                int length = entry.equals(prefix.getLast()) ? Math.min(bytes.length, whole.length) : whole.length;
                assertThat(Arrays.mismatch(bytes, Arrays.copyOf(whole, length)))
                        .as("the first wrong byte of %s", copy)
                        .isEqualTo(-1);
            }
        }
        return found.size();
    }
}
