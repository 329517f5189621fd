package io.cairn.system.mount;

import io.cairn.system.MountProcess;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** Two mounts of a cluster with two metadata shards. */
@Tag("slow")
class MountShardsTest {
    @TempDir
    static Path directory;

    private static TwoMounts site;

    @BeforeAll
    static void mount() throws IOException {
        MountProcess.requireRoot();
        site = new TwoMounts(directory);
        site.start();
    }

    @AfterAll
    static void unmount() throws IOException {
        if (site != null) {
            site.close();
        }
    }

    @Nested
    class OnShard extends ShardCases {
        OnShard() {
            super(MountShardsTest.site);
        }
    }
}
