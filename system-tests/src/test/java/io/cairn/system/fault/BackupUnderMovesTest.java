package io.cairn.system.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.check.Finding;
import io.cairn.node.NodeConfig;
import io.cairn.node.backup.Backup;
import io.cairn.node.restore.Restore;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.system.TestCluster;
import io.cairn.system.moves.ForcedMoves;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupUnderMovesTest {
    private static final int FILES = 40;
    private static final int DIRECTORIES = 6;
    private static final int BACKUPS = 3;

    @Slow
    @Test
    void everyBackupThatIsTakenAmidMovesAndRenamesHasEachFileOnce(@TempDir Path root) throws Exception {
        try (TestCluster cluster = TestCluster.start(root.resolve("home"), 3)) {
            Cairn cairn = cluster.connect();
            List<CairnPath> files = new ArrayList<>();
            for (int file = 0; file < FILES; file++) {
                cairn.createDirectories(directory(file));
                files.add(directory(file).resolve("f" + file));
                cairn.async()
                        .writeFile(files.getLast(), contentOf(files.getLast()), CreateOptions.DEFAULT)
                        .join();
            }
            backUpWhileAllMoves(cluster, cairn, files, root);
            cairn.close();

            for (int backup = 0; backup < BACKUPS; backup++) {
                restore(cluster, root.resolve("backup" + backup));
                requireEachFileOnce(cluster);
            }
        }
    }

    private static void backUpWhileAllMoves(TestCluster cluster, Cairn cairn, List<CairnPath> files, Path root)
            throws Exception {
        AtomicBoolean stopping = new AtomicBoolean();
        try (ExecutorService threads = Executors.newCachedThreadPool();
                ForcedMoves moves = ForcedMoves.start(cluster.options(), 1)) {
            List<Future<?>> renamers = files.subList(0, FILES / 4).stream()
                    .<Future<?>>map(file -> threads.submit(() -> keepRenaming(cairn, file, stopping)))
                    .toList();
            try {
                for (int backup = 0; backup < BACKUPS; backup++) {
                    Thread.sleep(Duration.ofSeconds(3));
                    Backup.take(cluster.options(), root.resolve("backup" + backup));
                }
            } finally {
                stopping.set(true);
            }
            for (Future<?> renamer : renamers) {
                renamer.get();
            }
            System.out.println(moves.finish());
        }
    }

    private static CairnPath keepRenaming(Cairn cairn, CairnPath start, AtomicBoolean stopping) throws IOException {
        CairnPath file = start;
        for (int step = 0; !stopping.get(); step++) {
            CairnPath next = directory(step).resolve(file.name());
            cairn.rename(file, next);
            file = next;
        }
        return file;
    }

    private static void restore(TestCluster cluster, Path backup) throws IOException {
        NodeConfig host = NodeConfig.load(cluster.nodes().getFirst().directory());
        new Restore(
                        backup,
                        new Restore.Host(
                                host.name(), host.directory(), host.address(), ClusterKey.load(host.keyFile())))
                .run(new Restore.Options(List.of(), true, false, Duration.ofMinutes(1)));
    }

    private static void requireEachFileOnce(TestCluster cluster) throws IOException {
        try (Cairn cairn = Cairn.connect(cluster.options())) {
            List<String> names = new ArrayList<>();
            for (int directory = 0; directory < DIRECTORIES; directory++) {
                for (DirectoryEntry entry : cairn.list(directory(directory)).toList()) {
                    names.add(entry.path().name());
                    assertThat(cairn.async().readFile(entry.path()).join()).isEqualTo(contentOf(entry.path()));
                }
            }
            assertThat(names).hasSize(FILES).doesNotHaveDuplicates();
            List<Finding> findings = new ArrayList<>();
            cairn.check(new CheckOptions(false, false), findings::add);
            assertThat(findings).isEmpty();
        }
    }

    private static CairnPath directory(int number) {
        return CairnPath.of("/d" + number % DIRECTORIES);
    }

    private static byte[] contentOf(CairnPath file) {
        return file.name().getBytes(StandardCharsets.UTF_8);
    }
}
