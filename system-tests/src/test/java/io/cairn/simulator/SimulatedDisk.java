package io.cairn.simulator;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.storage.store.KeyRange;
import io.cairn.storage.store.KeyValue;
import io.cairn.storage.store.ListedObject;
import io.cairn.storage.store.MemoryObjectStore;
import io.cairn.storage.store.ObjectChange;
import io.cairn.storage.store.ObjectStat;
import io.cairn.storage.store.ObjectStore;
import io.cairn.storage.store.ReadResult;
import io.cairn.storage.store.RecordChange;
import io.netty.buffer.ByteBuf;
import io.netty.util.ReferenceCounted;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;

/** A store whose syncs and reads take time, and which can hang, fill up, lose power, be wiped or go back in time. */
final class SimulatedDisk implements ObjectStore {
    /** The first byte of the records that hold clients' answers. */
    static final byte CLIENT_RECORDS = 'C';

    private final World world;
    private final Timeline time;
    private final SimulatedNode node;
    private MemoryObjectStore memory;
    private MemoryObjectStore snapshot;
    private boolean syncing;
    private boolean synced;

    long hungUntil;

    SimulatedDisk(World world, SimulatedNode node) {
        this.world = world;
        this.time = world.time;
        this.node = node;
        wipe();
    }

    long id() {
        return memory.diskId().getLeastSignificantBits();
    }

    MemoryObjectStore memory() {
        return memory;
    }

    void wipe() {
        memory = new MemoryObjectStore(new UUID(0, time.random.nextLong()));
        snapshot = null;
    }

    /** Keeps some of the unsynced commits. */
    void losePower() {
        int unsynced = memory.unsyncedCommits();
        int kept = (int) time.upTo(unsynced);
        if (kept < unsynced) {
            world.count("commits torn off");
        }
        memory = memory.crash(kept);
        syncing = false;
    }

    void takeSnapshot() {
        snapshot = memory.crash(0);
    }

    /** The disk's counter in its snapshot, or the largest number if it has none. */
    long snapshotCounter() {
        if (snapshot == null) {
            return Long.MAX_VALUE;
        }
        ByteString counter = snapshot.get(ByteString.copyFromUtf8("N"));
        return counter == null ? 0 : Long.parseLong(counter.toStringUtf8());
    }

    void rollBack() {
        memory = snapshot;
        snapshot = null;
    }

    @Override
    public void commit(List<ObjectChange> changes, List<RecordChange> records, Runnable onDurable) {
        world.count("commits");
        if (world.settings.sabotage() == Sabotage.NO_SYNC) {
            memory.commit(changes, records, () -> {});
            node.after(0, onDurable);
        } else {
            memory.commit(changes, records, onDurable);
        }
        syncSoon();
    }

    private void syncSoon() {
        if (syncing || memory.unsyncedCommits() == 0) {
            return;
        }
        syncing = true;
        int count = memory.unsyncedCommits();
        long delay = time.upTo(time.chance(world.slowDisks) ? 80 * Timeline.MILLI : 2 * Timeline.MILLI);
        node.after(Math.max(delay, hungUntil - time.now()), () -> {
            memory.sync(count);
            synced = true;
            syncing = false;
            syncSoon();
        });
    }

    @Override
    public void read(ObjectId object, long offset, int length, Consumer<ReadResult<List<ReferenceCounted>>> callback) {
        memory.read(object, offset, length, result -> answer(() -> callback.accept(result)));
    }

    @Override
    public void readVerified(ObjectId object, long offset, int length, Consumer<ReadResult<ByteBuf>> callback) {
        ObjectStat stat = memory.stat(object);
        if (stat != null && time.chance(world.misreads)) {
            callback.accept(new ReadResult.Damaged<>(stat));
        } else {
            memory.readVerified(object, offset, length, result -> answer(() -> callback.accept(result)));
        }
    }

    @Override
    public void readStored(ObjectId object, long offset, int length, Consumer<ReadResult<ByteBuf>> callback) {
        memory.readStored(object, offset, length, result -> answer(() -> callback.accept(result)));
    }

    private void answer(Runnable callback) {
        if (time.chance(world.slowDisks)) {
            node.after(time.upTo(30 * Timeline.MILLI), callback);
        } else {
            callback.run();
        }
    }

    @Override
    public ByteString get(ByteString key) {
        boolean hidden = world.settings.sabotage() == Sabotage.NO_DUPLICATE_FILTER && key.byteAt(0) == CLIENT_RECORDS;
        return hidden ? null : memory.get(key);
    }

    @Override
    public UUID diskId() {
        return memory.diskId();
    }

    @Override
    public ObjectStat stat(ObjectId object) {
        return memory.stat(object);
    }

    @Override
    public List<ListedObject> list(int pool, long firstHash, long lastHash, ObjectId after, int limit) {
        return memory.list(pool, firstHash, lastHash, after, limit);
    }

    @Override
    public List<KeyValue> scan(KeyRange range, int limit) {
        return memory.scan(range, limit);
    }

    @Override
    public long usedBytes() {
        return memory.usedBytes();
    }

    @Override
    public Map<Integer, Long> usedBytesByPool() {
        return memory.usedBytesByPool();
    }

    @Override
    public long capacityBytes() {
        return memory.capacityBytes();
    }

    @Override
    public long freeBytes() {
        return memory.freeBytes();
    }

    @Override
    public boolean hasProgressed() {
        boolean progressed = synced || !syncing;
        synced = false;
        return progressed;
    }

    @Override
    public void close() {
        memory.close();
    }
}
