package io.cairn.system.fault.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class VolumeTest {
    @Test
    void aFailedVolumeComesBackWithWhatWasSyncedThoughAnotherNamespaceHasItsMount(@TempDir Path folder)
            throws Exception {
        try (Volume volume = new Volume(folder.resolve("volume"), 256 << 20)) {
            Path synced = Files.writeString(volume.root().resolve("synced"), "kept");
            Kernel.run("sync", "-f", synced);
            Path unsynced = Files.writeString(volume.root().resolve("unsynced"), "lost");
            Process bystander = new ProcessBuilder("unshare", "--mount", "sh", "-c", "echo ready; exec cat").start();
            try {
                assertThat(bystander.inputReader().readLine()).isEqualTo("ready");

                volume.fail();
                volume.remount();

                assertThat(synced).hasContent("kept");
                assertThat(unsynced.toFile().length()).isZero();
            } finally {
                bystander.destroyForcibly().waitFor();
            }
        }
    }
}
