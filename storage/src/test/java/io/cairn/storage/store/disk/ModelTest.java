package io.cairn.storage.store.disk;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.storage.store.KeyRange;
import io.cairn.storage.store.ObjectStore;
import io.cairn.storage.store.StoreDriver;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModelTest {
    private final Workload workload = new Workload();

    @TempDir
    Path root;

    @Test
    void theDiskAgreesWithTheModelAcrossCheckpointsAndRestarts() throws IOException {
        for (int run = 0; run < Integer.getInteger("runs", 5); run++) {
            StoreDriver disk = TestDisks.open(root, TestDisks.CONSTANT_CHECKPOINTS);
            try (ObjectStore store = disk.store()) {
                workload.resumeOn(disk);
                for (int step = 0; step < 400; step++) {
                    workload.commitTo(store);
                    compareSomeQueries(disk, workload.model());
                    disk.loop().runUntil(() -> workload.unacknowledged() < 8);
                }
                workload.assertMatches(disk);
            }
        }
    }

    @Test
    void replayAfterAKillRestoresEveryAcknowledgedCommit() throws IOException {
        for (int run = 0; run < Integer.getInteger("runs", 8); run++) {
            Path directory = root.resolve("run-" + run);
            StoreDriver disk = TestDisks.open(directory, TestDisks.NO_CHECKPOINTS);
            try (ObjectStore store = disk.store()) {
                workload.resumeOn(disk);
                for (int step = 0; step < 60; step++) {
                    workload.commitTo(store);
                }
                disk.sync();
                TestDisks.copy(directory, root.resolve("run-" + (run + 1)));
            }
        }
    }

    private void compareSomeQueries(StoreDriver disk, StoreDriver model) {
        ObjectId object = workload.object();
        int offset = workload.size(object);
        int length = workload.size(object);
        assertThat(disk.read(object, offset, length)).isEqualTo(model.read(object, offset, length));
        assertThat(disk.readVerified(object, offset, length)).isEqualTo(model.readVerified(object, offset, length));

        ByteString key = workload.key();
        KeyRange range = new KeyRange(key, workload.key());
        assertThat(disk.store().get(key)).isEqualTo(model.store().get(key));
        assertThat(disk.store().scan(range, 5)).isEqualTo(model.store().scan(range, 5));
    }
}
