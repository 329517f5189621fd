package io.cairn.storage.store;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.util.ReferenceCounted;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A store for simulations. It has no threads: the test says when commits become durable and what a crash keeps. */
public final class MemoryObjectStore implements ObjectStore {
    private record Commit(List<ObjectChange> changes, List<RecordChange> records, Runnable onDurable) {
        void applyTo(MemoryContents contents) {
            changes.forEach(contents::apply);
            records.forEach(contents::apply);
        }
    }

    private final UUID diskId;
    private final MemoryContents durable;
    private final MemoryContents visible;
    private final Queue<Commit> unsynced = new ArrayDeque<>();
    private Executor readAnswers = Runnable::run;
    private long capacityBytes = 1L << 40;

    public MemoryObjectStore(UUID diskId) {
        this(diskId, new MemoryContents());
    }

    private MemoryObjectStore(UUID diskId, MemoryContents durable) {
        this.diskId = diskId;
        this.durable = durable;
        this.visible = durable.copy();
    }

    public int unsyncedCommits() {
        return unsynced.size();
    }

    /** Makes the oldest {@code count} unsynced commits durable and runs their callbacks. */
    public void sync(int count) {
        for (int i = 0; i < count; i++) {
            Commit commit = unsynced.remove();
            commit.applyTo(durable);
            commit.onDurable().run();
        }
    }

    /** Syncs until nothing is left, including what the callbacks commit. */
    public void syncAll() {
        while (!unsynced.isEmpty()) {
            sync(1);
        }
    }

    /** The store as it is found after a crash that kept the oldest {@code kept} unsynced commits. */
    public MemoryObjectStore crash(int kept) {
        MemoryContents survivors = durable.copy();
        unsynced.stream().limit(kept).forEach(commit -> commit.applyTo(survivors));
        MemoryObjectStore restarted = new MemoryObjectStore(diskId, survivors);
        restarted.capacityBytes = capacityBytes;
        return restarted;
    }

    /** Makes the block at {@code offset} fail its checksum, unless it is a hole. */
    public void corrupt(ObjectId object, long offset) {
        durable.rot(object, offset);
        visible.rot(object, offset);
    }

    public void setCapacityBytes(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /** Hands the answers to reads to {@code executor}, as a slow disk would. By default they are given at once. */
    public void answerReadsOn(Executor executor) {
        readAnswers = executor;
    }

    @Override
    public UUID diskId() {
        return diskId;
    }

    @Override
    public void commit(List<ObjectChange> changes, List<RecordChange> records, Runnable onDurable) {
        Commit commit =
                new Commit(changes.stream().map(MemoryObjectStore::detach).toList(), List.copyOf(records), onDurable);
        commit.applyTo(visible);
        unsynced.add(commit);
    }

    @Override
    public ObjectStat stat(ObjectId object) {
        MemoryContents.StoredObject stored = visible.objects.get(object);
        return stored == null ? null : stored.stat();
    }

    @Override
    public List<ListedObject> list(int pool, long firstHash, long lastHash, ObjectId after, int limit) {
        return (after == null ? visible.objects : visible.objects.tailMap(after, false))
                .entrySet().stream()
                        .map(entry -> new ListedObject(
                                entry.getKey(), entry.getValue().stat()))
                        .filter(listed -> listed.id().pool() == pool)
                        .filter(listed -> Long.compareUnsigned(listed.id().hash(), firstHash) >= 0)
                        .filter(listed -> Long.compareUnsigned(listed.id().hash(), lastHash) <= 0)
                        .limit(limit)
                        .toList();
    }

    @Override
    public void read(ObjectId object, long offset, int length, Consumer<ReadResult<List<ReferenceCounted>>> callback) {
        ReadResult.Found<ByteBuf> found = find(object, offset, length);
        ReadResult<List<ReferenceCounted>> result = found == null
                ? new ReadResult.Absent<>()
                : new ReadResult.Found<>(
                        found.stat(),
                        found.offset(),
                        found.length(),
                        found.checksums(),
                        found.length() == 0 ? List.of() : List.of(found.data()));
        readAnswers.execute(() -> callback.accept(result));
    }

    @Override
    public void readVerified(ObjectId object, long offset, int length, Consumer<ReadResult<ByteBuf>> callback) {
        ReadResult.Found<ByteBuf> found = find(object, offset, length);
        ReadResult<ByteBuf> result = found == null ? new ReadResult.Absent<>() : ReadResult.verify(found);
        readAnswers.execute(() -> callback.accept(result));
    }

    @Override
    public void readStored(ObjectId object, long offset, int length, Consumer<ReadResult<ByteBuf>> callback) {
        ReadResult.Found<ByteBuf> found = find(object, offset, length);
        readAnswers.execute(() -> callback.accept(found == null ? new ReadResult.Absent<>() : found));
    }

    @Override
    public ByteString get(ByteString key) {
        return visible.records.get(key);
    }

    @Override
    public List<KeyValue> scan(KeyRange range, int limit) {
        return visible.within(range).entrySet().stream()
                .limit(limit)
                .map(entry -> new KeyValue(entry.getKey(), entry.getValue()))
                .toList();
    }

    @Override
    public long usedBytes() {
        return visible.objects.values().stream()
                .mapToLong(object -> (long) object.blocks().size() * Checksums.BLOCK_SIZE)
                .sum();
    }

    @Override
    public Map<Integer, Long> usedBytesByPool() {
        return visible.objects.entrySet().stream()
                .filter(object -> !object.getValue().blocks().isEmpty())
                .collect(Collectors.toMap(
                        object -> object.getKey().pool(),
                        object -> (long) object.getValue().blocks().size() * Checksums.BLOCK_SIZE,
                        Long::sum));
    }

    @Override
    public long capacityBytes() {
        return capacityBytes;
    }

    @Override
    public long freeBytes() {
        return Math.max(0, capacityBytes - usedBytes());
    }

    @Override
    public boolean hasProgressed() {
        return true;
    }

    @Override
    public void close() {
        unsynced.forEach(commit -> commit.applyTo(durable));
        unsynced.clear();
    }

    private ReadResult.Found<ByteBuf> find(ObjectId object, long offset, int length) {
        MemoryContents.StoredObject stored = visible.objects.get(object);
        return stored == null
                ? null
                : MemoryContents.read(
                        stored, ReadRange.covering(offset, length, stored.stat().length()));
    }

    private static ObjectChange detach(ObjectChange change) {
        return change instanceof ObjectChange.Write(var object, long offset, var data, var checksums, var stamp, var _)
                ? new ObjectChange.Write(object, offset, Unpooled.copiedBuffer(data), checksums, stamp)
                : change;
    }
}
