package io.cairn.system.integrity;

import io.cairn.cli.local.LocalNode;
import io.cairn.client.Cairn;
import io.cairn.system.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** One cluster for all the tests of a class. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ThreeNodes {
    static final Duration PATIENCE = Duration.ofSeconds(90);

    TestCluster cluster;
    List<LocalNode> nodes;
    Cairn cairn;
    private final String[] jvmFlags;

    ThreeNodes(String... jvmFlags) {
        this.jvmFlags = jvmFlags;
    }

    @BeforeAll
    void start(@TempDir Path directory) throws IOException {
        cluster = TestCluster.start(directory.resolve("home"), 3, jvmFlags);
        nodes = cluster.nodes();
        cairn = cluster.connect();
    }

    @AfterAll
    void stop() throws IOException {
        cluster.close();
    }
}
