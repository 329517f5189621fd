package io.cairn.system.mount;

import io.cairn.system.MountProcess;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/** Two mounts of one cluster of three nodes. No test waits for a change to show through the other mount. */
class MountTest {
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
    class OnAppend extends AppendCases {
        OnAppend() {
            super(MountTest.site);
        }
    }

    @Nested
    class OnCoherence extends CoherenceCases {
        OnCoherence() {
            super(MountTest.site);
        }
    }

    @Nested
    class OnNamespace extends NamespaceCases {
        OnNamespace() {
            super(MountTest.site);
        }
    }

    @Nested
    class OnContent extends ContentCases {
        OnContent() {
            super(MountTest.site);
        }
    }

    @Nested
    class OnLock extends LockCases {
        OnLock() {
            super(MountTest.site);
        }
    }

    @Nested
    class OnRandomOperation extends RandomOperationCases {
        OnRandomOperation() {
            super(MountTest.site);
        }
    }

    @Nested
    class OnWriteBehind extends WriteBehindCases {
        OnWriteBehind() {
            super(MountTest.site);
        }
    }

    @Nested
    class OnSpace extends SpaceCases {
        OnSpace() {
            super(MountTest.site);
        }
    }

    @Nested
    class OnCommand extends CommandCases {
        OnCommand() {
            super(MountTest.site);
        }
    }

    @Nested
    class OnRestart extends RestartCases {
        OnRestart() {
            super(MountTest.site);
        }
    }
}
