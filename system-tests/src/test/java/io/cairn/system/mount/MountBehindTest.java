package io.cairn.system.mount;

import io.cairn.system.MountProcess;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** The cases of {@link MountTest} on two mounts that both write behind, and mounts that are killed. */
@Tag("slow")
class MountBehindTest {
    @TempDir
    static Path directory;

    private static TwoMounts site;

    @BeforeAll
    static void mount() throws IOException {
        MountProcess.requireRoot();
        site = new TwoMounts(directory);
        site.start("--write-behind");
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
            super(MountBehindTest.site);
        }
    }

    @Nested
    class OnCoherence extends CoherenceCases {
        OnCoherence() {
            super(MountBehindTest.site);
        }
    }

    @Nested
    class OnNamespace extends NamespaceCases {
        OnNamespace() {
            super(MountBehindTest.site);
        }
    }

    @Nested
    class OnContent extends ContentCases {
        OnContent() {
            super(MountBehindTest.site);
        }
    }

    @Nested
    class OnLock extends LockCases {
        OnLock() {
            super(MountBehindTest.site);
        }
    }

    @Nested
    class OnRandomOperation extends RandomOperationCases {
        OnRandomOperation() {
            super(MountBehindTest.site);
        }
    }

    @Nested
    class OnWriteBehind extends WriteBehindCases {
        OnWriteBehind() {
            super(MountBehindTest.site);
        }
    }

    @Nested
    class OnKilledUntar extends KilledUntarCases {
        OnKilledUntar() {
            super(MountBehindTest.site);
        }
    }
}
