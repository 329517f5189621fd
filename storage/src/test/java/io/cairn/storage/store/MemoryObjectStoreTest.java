package io.cairn.storage.store;

import static io.cairn.storage.store.StoreDriver.truncate;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.layout.ObjectId;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class MemoryObjectStoreTest extends ObjectStoreContract {
    private MemoryObjectStore memory = new MemoryObjectStore(new UUID(1, 2));

    @Override
    protected ObjectStore open() {
        memory = memory.crash(0);
        return memory;
    }

    @Override
    protected void corrupt(ObjectId object, long offset) {
        memory.corrupt(object, offset);
    }

    @Test
    void aCrashKeepsWhatWasSyncedAndTheChosenPrefixOfTheRest() {
        for (int length = 1; length <= 4; length++) {
            memory.commit(List.of(truncate(A, length)), List.of(), () -> {});
        }
        memory.sync(1);

        assertThat(memory.unsyncedCommits()).isEqualTo(3);
        assertThat(memory.crash(0).stat(A).length()).isEqualTo(1);
        assertThat(memory.crash(2).stat(A).length()).isEqualTo(3);
    }
}
