package io.cairn.storage.store.disk;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.storage.store.KeyRange;
import io.cairn.storage.store.KeyValue;
import io.cairn.storage.store.ListedObject;
import io.cairn.storage.store.ObjectChange;
import io.cairn.storage.store.ObjectStat;
import io.cairn.storage.store.ObjectStore;
import io.cairn.storage.store.ReadResult;
import io.cairn.storage.store.RecordChange;
import io.netty.buffer.ByteBuf;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An {@link ObjectStore} in a directory of a local Linux file system. */
public final class DiskObjectStore implements ObjectStore {
    private static final Logger LOG = LoggerFactory.getLogger(DiskObjectStore.class);

    /** Room for the journal to take deletions. The index is given a hundredth of the data on top, to compact in. */
    private static final long RESERVE_BYTES = 48 << 20;

    private final Deque<AutoCloseable> newestPartFirst;
    private final Supervisor supervisor;
    private final UUID diskId;
    private final FileStore fileSystem;
    private final Contents contents;
    private final Allocator allocator;
    private final Pipeline pipeline;
    private final ObjectReader reader;

    /**
     * Opens a disk and replays its journal, or formats a directory that is empty or missing. This blocks, and may be
     * called on any thread.
     *
     * @param loop runs its tasks in order on the one thread that will use the store
     * @param onFailure is told once, on the loop, if the store fails
     * @throws DamagedDiskException if synced state other than objects' bytes has been lost
     */
    public static DiskObjectStore open(Path directory, Executor loop, Consumer<IOException> onFailure)
            throws IOException {
        return open(directory, loop, onFailure, Tuning.DEFAULT);
    }

    static DiskObjectStore open(Path directory, Executor loop, Consumer<IOException> onFailure, Tuning tuning)
            throws IOException {
        Deque<AutoCloseable> parts = new ArrayDeque<>();
        try {
            return new DiskObjectStore(directory, new Supervisor(directory, loop, onFailure), tuning, parts);
        } catch (IOException | RuntimeException e) {
            closeAll(parts);
            throw e;
        }
    }

    private DiskObjectStore(Path root, Supervisor supervisor, Tuning tuning, Deque<AutoCloseable> parts)
            throws IOException {
        this.newestPartFirst = parts;
        this.supervisor = supervisor;
        DiskDirectory directory = own(DiskDirectory.lock(root));
        Superblock superblock = directory.readOrFormat();
        diskId = superblock.diskId();
        fileSystem = Files.getFileStore(root);
        Index index = own(Index.open(directory.index(), false));
        DataDirectory data = new DataDirectory(directory.data());
        Generation replayed = Replay.since(index.checkpointedGeneration(), directory, superblock.frameMark());
        Checkpoint.write(replayed, data, index, supervisor::noteSync);

        contents = own(new Contents(index, data));
        allocator = new Allocator(contents);
        data.removeAfter(allocator.lastFile());
        Journal journal = new Journal(directory, superblock.frameMark(), contents.open().number);
        pipeline = own(new Pipeline(contents, data, index, journal, supervisor, tuning));
        reader = own(new ObjectReader(contents, pipeline, supervisor));
        pipeline.startTimer();
    }

    @Override
    public UUID diskId() {
        return diskId;
    }

    @Override
    public void commit(List<ObjectChange> changes, List<RecordChange> records, Runnable onDurable) {
        supervisor.checkOpen();
        Transaction transaction = new Transaction(contents);
        boolean applied = supervisor.attempt(() -> {
            for (ObjectChange change : changes) {
                ObjectEditor.apply(change, contents, allocator, transaction);
            }
            for (RecordChange change : records) {
                apply(change, transaction);
            }
            allocator.save(transaction);
        });
        if (applied) {
            pipeline.submit(transaction, onDurable);
        } else {
            transaction.release();
        }
    }

    @Override
    public @Nullable ObjectStat stat(ObjectId object) {
        ObjectEntry entry = supervisor.<@Nullable ObjectEntry>query(() -> ObjectEntry.find(contents, object));
        return entry == null ? null : entry.stat();
    }

    @Override
    public List<ListedObject> list(int pool, long firstHash, long lastHash, @Nullable ObjectId after, int limit) {
        Key first = Keys.beforeHash(pool, firstHash);
        Key resume = after == null ? first : Keys.object(after).next();
        Key from = resume.compareTo(first) > 0 ? resume : first;
        return supervisor.query(() -> contents.scan(from, Keys.afterHash(pool, lastHash), limit)).stream()
                .map(entry -> new ListedObject(
                        Keys.objectOf(entry.getKey()),
                        ObjectEntry.decode(entry.getValue()).stat()))
                .toList();
    }

    @Override
    public void read(ObjectId object, long offset, int length, Consumer<ReadResult<List<ReferenceCounted>>> callback) {
        reader.read(object, offset, length, ReadPlan::fetchParts, callback);
    }

    @Override
    public void readVerified(ObjectId object, long offset, int length, Consumer<ReadResult<ByteBuf>> callback) {
        reader.read(object, offset, length, ReadPlan::fetchVerified, callback);
    }

    @Override
    public void readStored(ObjectId object, long offset, int length, Consumer<ReadResult<ByteBuf>> callback) {
        reader.read(object, offset, length, ReadPlan::fetchStored, callback);
    }

    @Override
    public @Nullable ByteString get(ByteString key) {
        byte[] value = supervisor.<byte @Nullable []>query(() -> contents.get(Keys.record(key)));
        return value == null ? null : UnsafeByteOperations.unsafeWrap(value);
    }

    @Override
    public List<KeyValue> scan(KeyRange range, int limit) {
        return supervisor.query(() -> recordsIn(range, limit)).stream()
                .map(entry ->
                        new KeyValue(Keys.recordOf(entry.getKey()), UnsafeByteOperations.unsafeWrap(entry.getValue())))
                .toList();
    }

    @Override
    public long usedBytes() {
        return allocator.usedBlocks() * Checksums.BLOCK_SIZE;
    }

    @Override
    public Map<Integer, Long> usedBytesByPool() {
        return allocator.blocksByPool().entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, pool -> pool.getValue() * Checksums.BLOCK_SIZE));
    }

    @Override
    public long capacityBytes() {
        return supervisor.query(fileSystem::getTotalSpace);
    }

    @Override
    public long freeBytes() {
        long spokenFor = RESERVE_BYTES + usedBytes() / 100 + contents.uncheckpointedWeight();
        return Math.max(0, supervisor.query(fileSystem::getUsableSpace) - spokenFor);
    }

    @Override
    public boolean hasProgressed() {
        return supervisor.takeSync() || pipeline.isIdle();
    }

    @Override
    public void close() {
        if (supervisor.close()) {
            closeAll(newestPartFirst);
            if (supervisor.failure() != null) {
                LOG.warn("Closed a failed disk; its unanswered commits may be lost", supervisor.failure());
            }
        }
    }

    private void apply(RecordChange change, Transaction transaction) throws IOException {
        switch (change) {
            case RecordChange.Put(var key, var value) ->
                transaction.add(new Effect.Put(Keys.record(key), value.toByteArray()));
            case RecordChange.Delete(var key) -> transaction.add(new Effect.Delete(Keys.record(key)));
            case RecordChange.DeleteRange(var range) ->
                recordsIn(range, Integer.MAX_VALUE)
                        .forEach(entry -> transaction.add(new Effect.Delete(entry.getKey())));
        }
    }

    private List<Map.Entry<Key, byte[]>> recordsIn(KeyRange range, int limit) throws IOException {
        return contents.scan(Keys.record(range.from()), Keys.endOf(range), limit);
    }

    private <T extends AutoCloseable> T own(T part) {
        newestPartFirst.push(part);
        return part;
    }

    private static void closeAll(Deque<AutoCloseable> parts) {
        for (AutoCloseable part : parts) {
            try {
                part.close();
            } catch (Exception e) {
                LOG.warn("Cannot close a part of the store", e);
            }
        }
    }
}
