package io.cairn.storage.chain;

import com.google.protobuf.ByteString;
import io.cairn.storage.store.ObjectStore;
import io.cairn.storage.store.RecordChange;
import java.util.List;

/**
 * A durable counter that rises while the disk is written to. The manager witnesses it, and so notices a disk that has
 * gone back in time.
 */
final class Odometer {
    private final ObjectStore store;
    private final long opening;
    private long durable;
    private boolean moved;
    private boolean saving;

    Odometer(ObjectStore store) {
        this.store = store;
        ByteString saved = store.get(Records.COUNTER);
        this.opening = saved == null ? 0 : Long.parseLong(saved.toStringUtf8());
        this.durable = opening;
    }

    void move() {
        moved = true;
    }

    /** Starts saving a higher count if one is due, and the last one is durable. */
    void advance() {
        if (moved && !saving) {
            moved = false;
            saving = true;
            ByteString next = ByteString.copyFromUtf8(Long.toString(durable + 1));
            store.commit(List.of(), List.of(new RecordChange.Put(Records.COUNTER, next)), () -> {
                durable++;
                saving = false;
            });
        }
    }

    long opening() {
        return opening;
    }

    long durable() {
        return durable;
    }
}
