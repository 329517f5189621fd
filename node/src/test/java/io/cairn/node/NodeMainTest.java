package io.cairn.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cairn.consensus.ratis.RatisHost;
import io.cairn.protocol.CairnException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class NodeMainTest {
    @TempDir
    Path root;

    private final List<Process> processes = new ArrayList<>();

    @AfterEach
    void endProcesses() throws InterruptedException {
        for (Process process : processes) {
            process.destroyForcibly().waitFor();
        }
    }

    @Test
    void aNodeKeepsOthersOutLeavesNoLitterAndStopsQuietly() throws Exception {
        try (TestCluster cluster = new TestCluster(root, 1)) {
            NodeConfig config = cluster.config(1);
            Process node = run(config);
            await().atMost(TestCluster.PATIENCE)
                    .ignoreException(CairnException.class)
                    .until(() -> cluster.status(1, true).getWritable());
            assertThat(root.resolve("tmp")).isEmptyDirectory();
            assertThat(config.directory()).isDirectoryNotContaining("glob:**librocksdb*");
            assertThat(complaintOf(run(config))).contains("is in use by process " + node.pid());

            node.toHandle().destroy();

            assertThat(node.getErrorStream()).isEmpty();
            assertThat(node.waitFor()).isEqualTo(143);
            assertThat(config.logFile()).content().contains("node1 listens on");
        }
    }

    @Test
    void aPortInUseIsOneLine() throws Exception {
        try (TestCluster cluster = new TestCluster(root, 1)) {
            InetSocketAddress address = cluster.config(1).address();
            try (var _ = new ServerSocket(address.getPort(), 1, address.getAddress())) {
                assertThat(complaintOf(run(cluster.config(1)))).contains("cannot listen on");
            }
        }
    }

    @Test
    void raftFilesOfAnUnknownFormatAreOneLine() throws Exception {
        try (TestCluster cluster = new TestCluster(root, 1)) {
            Path log = RatisHost.logDirectory(cluster.config(1).directory().resolve("shard1"), 1);
            Files.write(Files.createDirectories(log).resolve("stamp"), new byte[] {0, 0, 0, 9, 0, 0, 0, 0});

            assertThat(complaintOf(run(cluster.config(1)))).contains("has format 9");
        }
    }

    private Process run(NodeConfig config) throws IOException {
        config.save();
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(NodeMain.JVM_FLAGS);
        command.add("-Djava.io.tmpdir=" + Files.createDirectories(root.resolve("tmp")));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), NodeMain.class.getName()));
        command.add(config.directory().toString());
        processes.add(new ProcessBuilder(command).start());
        return processes.getLast();
    }

    private static String complaintOf(Process process) throws IOException, InterruptedException {
        String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
        assertThat(errors).hasLineCount(1).startsWith("cairn: ");
        assertThat(process.waitFor()).isOne();
        return errors;
    }
}
