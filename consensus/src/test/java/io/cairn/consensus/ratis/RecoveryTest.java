package io.cairn.consensus.ratis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.consensus.Transport;
import io.cairn.consensus.disk.GroupMemory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What a member makes of the files and messages that it finds. */
@Execution(ExecutionMode.CONCURRENT)
class RecoveryTest {
    private static final Transport NOWHERE = (_, _) -> new CompletableFuture<>();

    private Cluster cluster;
    private Member member;

    @BeforeEach
    void foundGroup(@TempDir Path directory) throws IOException {
        cluster = new Cluster(directory);
        member = cluster.found("a");
        member.put(1, "acknowledged");
    }

    @AfterEach
    void stopCluster() {
        cluster.close();
    }

    @Test
    void aWriteThatPowerLossToreIsDropped() throws IOException {
        member.put(2, "t".repeat(4000));
        cluster.close();
        byte[] log = Arrays.copyOf(Files.readAllBytes(openSegment()), 1 << 20);
        Arrays.fill(log, 1024, 1536, (byte) 0);
        Files.write(openSegment(), log);

        cluster.start("a");

        assertThat(cluster.leader().get(1)).isEqualTo("acknowledged");
        assertThat(cluster.leader().get(2)).isNull();
    }

    @Test
    void aDamagedEntryIsRefusedRatherThanDropped() throws IOException {
        cluster.close();
        String log = Files.readString(openSegment(), ISO_8859_1);
        Files.writeString(openSegment(), log.replace("acknowledged", "Acknowledged"), ISO_8859_1);

        try (GroupMemory memory = new GroupMemory();
                RatisHost host = new RatisHost(member.directory.getParent(), "a", NOWHERE, _ -> {}, memory)) {
            assertThatThrownBy(() -> host.join(Member.GROUP)).hasMessageContaining("is damaged at byte");
        }
    }

    @Test
    void aCrashBetweenInstallingACheckpointAndDroppingTheOldLogIsRepaired() throws IOException {
        Path oldSegment = openSegment();
        byte[] oldLog = Files.readAllBytes(oldSegment);
        while (member.directory.resolve("checkpoints").toFile().list((_, name) -> name.contains("-")).length == 0) {
            member.put(2, "x".repeat(1 << 20));
        }
        cluster.close();
        for (var segment : oldSegment.getParent().toFile().listFiles((_, name) -> name.startsWith("log_"))) {
            Files.delete(segment.toPath());
        }
        Files.write(oldSegment, oldLog);

        cluster.start("a");
        cluster.leader().put(3, "after the crash");
        cluster.close();
        cluster.start("a");

        assertThat(cluster.leader().get(2)).hasSize(1 << 20);
        assertThat(cluster.leader().get(3)).isEqualTo("after the crash");
    }

    @Test
    void aDirectoryIsPrivateAndRefusedToAnotherNodeOrFormat() throws IOException {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(member.directory)))
                .isEqualTo("rwx------");
        try (GroupMemory memory = new GroupMemory();
                RatisHost other = new RatisHost(member.directory.getParent(), "b", NOWHERE, _ -> {}, memory)) {
            assertThatThrownBy(() -> other.join(Member.GROUP)).hasMessageContaining("belongs to node 'a', not 'b'");

            Files.writeString(member.directory.resolve("member"), "cairn-consensus 2\nb\n");
            assertThatThrownBy(() -> other.join(Member.GROUP)).hasMessageContaining("format 'cairn-consensus 2'");
        }
    }

    @Test
    void groupsOfOneHostAreOpenedOnceEach() throws IOException {
        assertThat(member.host.found(0, Set.of("a")).members()).containsExactly("a");
        assertThatThrownBy(() -> member.host.join(0)).hasMessageContaining("open already");
        assertThatThrownBy(() -> member.host.found(2, Set.of("b"))).hasMessageContaining("not among the founders");
    }

    @Test
    void malformedMessagesFailTheirCallAndNothingElse() {
        assertRefused("no valid header", new byte[0]);
        assertRefused("format 9", new byte[] {9, 0, 0, 0, 0, 1});
        assertRefused("no valid header", new byte[] {1, -1, 0, 0, 0, 1});
        assertRefused("has not opened group 7", new byte[] {1, 0, 0, 0, 0, 7});
        assertRefused("InvalidProtocolBuffer", new byte[] {1, 0, 0, 0, 0, 1, -1});

        member.put(2, "unharmed");
    }

    private void assertRefused(String reason, byte[] message) {
        assertThatThrownBy(member.host.receive(message)::join).hasMessageContaining(reason);
    }

    private Path openSegment() throws IOException {
        try (Stream<Path> files = Files.walk(member.directory.resolve("raft"))) {
            return files.filter(file -> file.toString().contains("log_inprogress_"))
                    .findAny()
                    .orElseThrow();
        }
    }
}
