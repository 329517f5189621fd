package io.cairn.cli.machine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.node.NodeConfig;
import io.cairn.protocol.PrivateFiles;
import io.cairn.protocol.wire.Role;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class NodeOptionsTest {
    @TempDir
    Path root;

    @Test
    void aRestartWithNoOptionsOrTheSameOnesChangesNothing() throws IOException {
        String options = "--rack a --disk ROOT/d --roles Storage,manager --port 9000 --replication-address 127.0.0.2";
        NodeConfig first = found(options);
        first.save();

        assertThat(change(NodeConfig.load(first.directory()), "--name n")).isEqualTo(first);
        assertThat(change(first, options)).isEqualTo(first);
        assertThat(first.roles()).containsExactly(Role.MANAGER, Role.STORAGE);
    }

    @Test
    void aDiskIsAddedToThoseThatTheNodeHas() throws IOException {
        NodeConfig changed = change(found("--rack a"), "--disk ROOT/new/");

        assertThat(changed.disks()).containsExactly(root.resolve("home/node/disk1"), root.resolve("new"));
    }

    @Test
    void onlyAStorageNodeGetsTheDefaultDiskAndItKeepsOne() throws IOException {
        NodeConfig storing = found("--disk ROOT/d");

        assertThat(found("--roles manager,metadata").disks()).isEmpty();
        assertThatThrownBy(() -> parse("--rack a").change(storing, storing.disks(), List.of()))
                .hasMessageContaining("no disk");
    }

    @Test
    void theOtherPortsAndTheFoundersEntryFollowANewPort() throws IOException {
        NodeConfig moved = change(found("--replication-address 127.0.0.2"), "--port 9000");

        assertThat(moved.replicationAddress()).isEqualTo(new InetSocketAddress("127.0.0.2", 9000));
        assertThat(moved.dashboardPort()).isEqualTo(9080);
        assertThat(moved.founders()).containsExactly(new NodeConfig.Founder("n", moved.address()));
        assertThat(change(moved, "--replication-address none").replicationAddress())
                .isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            --roles manager,disk                  | 'disk' is not a role
            --roles manager                       | needs the storage role
            --name other                          | keeps its name
            --rack a/b                            | is not a name
            --port 70000                          | from 1 to 65535
            --dashboard-port 7400                 | the dashboard cannot have port 7400
            --address 0.0.0.0                     | Give one address
            --address 127.0.0.1:port              | is not HOST or HOST:PORT
            --address 127.0.0.0/x                 | is not a network
            --address 127.9.0.0/16                | no address in 127.9.0.0/16
            --replication-address 127.0.0.1       | must differ
            --grace PT0S                          | longer than zero
            """)
    void aMistakeIsNamed(String options, String complaint) throws IOException {
        NodeConfig old = found("--disk ROOT/d");

        assertThatThrownBy(() -> change(old, options)).hasMessageContaining(complaint);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --disk ROOT/full/file             | not a directory
            --disk ROOT/full                  | not empty
            --disk ROOT/used                  | --reuse-disks
            --disk ROOT/home                  | the node's own files
            --disk ROOT/a --disk ROOT/a/b     | part of the disk
            """)
    void aDirectoryThatCannotBeADiskIsRefused(String options, String complaint) throws IOException {
        Files.createFile(Files.createDirectory(root.resolve("full")).resolve("file"));
        Files.createFile(Files.createDirectory(root.resolve("used")).resolve("superblock"));
        NodeConfig config = found(options);
        PrivateFiles.createDirectories(config.directory());

        assertThatThrownBy(() -> NewDisks.prepare(config, List.of(), false)).hasMessageContaining(complaint);
    }

    @Test
    void aPortInUseIsRefusedWithTheOptionThatChoosesAnother() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            NodeConfig config = found("--dashboard-port 0 --port " + taken.getLocalPort());

            assertThatThrownBy(() -> Machine.requireFreeAddresses(config)).hasMessageEndingWith("with --port.");
        }
    }

    private NodeConfig found(String options) throws IOException {
        return parse("--name n --address 127.0.0.1 " + options)
                .describeNew(new Machine(root.resolve("home")), List.of());
    }

    private NodeConfig change(NodeConfig old, String options) throws IOException {
        return parse(options).change(old, List.of(), List.of());
    }

    private NodeOptions parse(String options) {
        return CommandLine.populateCommand(
                new NodeOptions(), options.replace("ROOT", root.toString()).split(" ", -1));
    }
}
