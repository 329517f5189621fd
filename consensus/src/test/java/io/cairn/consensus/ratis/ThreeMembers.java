package io.cairn.consensus.ratis;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Gives each test a group of its own, whose first leader has put "old" under key 1. */
@Execution(ExecutionMode.CONCURRENT)
abstract class ThreeMembers {
    Cluster cluster;
    Member first;

    @BeforeEach
    void foundGroup(@TempDir Path directory) throws IOException {
        cluster = new Cluster(directory);
        first = cluster.found("a", "b", "c");
        first.put(1, "old");
    }

    @AfterEach
    void stopCluster() {
        cluster.close();
    }
}
