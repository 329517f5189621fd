package io.cairn.cli.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalClusterTest {
    @TempDir
    Path home;

    @Test
    void freePortsAreGivenOutOnceThoughNobodyListensOnThem() throws IOException {
        List<Integer> ports = new ArrayList<>();
        while (ports.size() < 100) {
            ports.add(LocalCluster.freePort());
        }

        assertThat(ports).doesNotHaveDuplicates();
    }

    @Test
    void nodesThatDieAtTheFirstStartLeaveAHomeThatTakesAnotherPort() throws IOException {
        int port = LocalCluster.freePort();
        LocalCluster broken = new LocalCluster(home, List.of("-XX:+NoSuchFlag"));
        assertThatIOException()
                .isThrownBy(() -> broken.up(LocalCluster.Options.DEFAULT.port(port)))
                .withMessageContaining("did not start");
        assertThat(broken.isRunning()).isFalse();
        assertThat(broken.credential()).doesNotExist();

        LocalCluster cluster = new LocalCluster(home);
        try {
            assertThat(cluster.up(LocalCluster.Options.DEFAULT.port(port + 5).nodes(1))
                            .getWritable())
                    .isTrue();
            assertThat(home.resolve("node2")).doesNotExist();
        } finally {
            cluster.down();
        }
    }

    @Test
    void anotherClustersCredentialIsNeverOverwritten() throws IOException {
        Path credential = Files.writeString(home.resolve("credential"), "precious");
        LocalCluster.Options options = LocalCluster.Options.DEFAULT.port(LocalCluster.freePort());
        assertThatIOException()
                .isThrownBy(() -> new LocalCluster(home).up(options))
                .withMessageContaining("it holds credential");
        assertThat(credential).hasContent("precious");
    }

    @Test
    void aHomeOfANewerFormatIsRefusedByNameAndLeftAlone() throws IOException {
        Path file = Files.writeString(home.resolve(ClusterFile.NAME), "format=2\nfounded=false");
        assertThatIOException()
                .isThrownBy(() -> new LocalCluster(home).up(LocalCluster.Options.DEFAULT))
                .withMessage(file + " has format 2, and this Cairn reads 1. Run the Cairn that wrote it.");
        assertThat(file).hasContent("format=2\nfounded=false");
    }

    @Test
    void aProcessThatHasTakenOverANodesPidIsLeftAlone() throws IOException {
        new ClusterFile(LocalCluster.freePort(), 1, 1, Duration.ofMinutes(1), true).save(home);
        Process stranger = new ProcessBuilder("cat").start();
        try {
            Files.writeString(
                    Files.createDirectory(home.resolve("node1")).resolve("node.pid"), stranger.pid() + "\nearlier\n");
            assertThat(new LocalCluster(home).down()).isZero();
            assertThat(stranger.isAlive()).isTrue();
        } finally {
            stranger.destroy();
        }
    }
}
