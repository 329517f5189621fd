package io.cairn.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.protocol.map.Roles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeConfigTest {
    @TempDir
    Path root;

    @Test
    void aSavedConfigurationLoadsBackAlsoAfterItsFolderHasMoved() throws IOException {
        config(root.resolve("a home")).save();
        Files.move(root.resolve("a home"), root.resolve("moved"));

        assertThat(NodeConfig.load(root.resolve("moved/node1"))).isEqualTo(config(root.resolve("moved")));
        assertThat(Files.getPosixFilePermissions(root.resolve("moved/node1")))
                .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    }

    @Test
    void anUnknownFormatIsRefusedByName() throws IOException {
        assertThatThrownBy(() -> loadEdited("format=1", "format=7")).hasMessageContaining("has format 7");
    }

    @Test
    void aGapInTheDisksIsAnErrorAndNotTheEndOfTheList() throws IOException {
        assertThatThrownBy(() -> loadEdited("disk.1", "disk.3")).hasMessageContaining("no 'disk.1' line");
    }

    @Test
    void aNodeMustBeAmongItsFounders() {
        assertThatThrownBy(() -> loadEdited("name=node1", "name=other"))
                .hasMessageContaining("other is not among its founders");
    }

    @Test
    void aWipedDirectoryIsCalledThat() {
        assertThatThrownBy(() -> NodeConfig.load(root)).hasMessageContaining("it was wiped");
    }

    private void loadEdited(String old, String replacement) throws IOException {
        NodeConfig config = config(root);
        config.save();
        Path file = NodeConfig.fileIn(config.directory());
        Files.writeString(file, Files.readString(file).replace(old, replacement));
        NodeConfig.load(config.directory());
    }

    private static NodeConfig config(Path home) {
        InetSocketAddress address = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 7400);
        return new NodeConfig(
                "node1",
                home.resolve("node1"),
                address,
                "rack-a",
                List.of(home.resolve("node1/disk1"), Path.of("/mnt/second disk")),
                List.of(new NodeConfig.Founder("node1", address)),
                List.of(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 7401)),
                home.resolve("cluster.key"),
                new NodeConfig.Owner(-2, 100),
                Duration.ofSeconds(90),
                Roles.ALL,
                null,
                0);
    }
}
