package io.cairn.consensus.disk;

import io.cairn.consensus.leader.Changes;
import io.cairn.consensus.leader.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.StampedLock;
import java.util.function.BiPredicate;
import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Checkpoint;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** Applied state in RocksDB, which keeps no log of its own. One thread applies and restores; any thread reads. */
public final class RocksStore implements Store, AutoCloseable {
    /** The one row of table 0: the term and index of the last entry that was applied. */
    private static final byte[] POSITION = {0};

    /** A scan that meets more deleted rows than this in a run is wasting time. */
    private static final int TOLERATED_TOMBSTONES = 500;

    private final Path directory;
    private final RocksOptions options;
    private final Sweeper sweeper;
    private final WriteOptions withoutLog = new WriteOptions().setDisableWAL(true);
    private final WriteBatch batch = new WriteBatch();

    /** Shared by every call into the database, since closing it under one would crash the process. */
    private final StampedLock inUse = new StampedLock();

    private @Nullable RocksDB database;

    /** The store is unusable until it has been {@linkplain #restore restored}. */
    public RocksStore(Path directory, RocksOptions options, Executor background) {
        this.directory = directory;
        this.options = options;
        this.sweeper = new Sweeper(background, this::compact);
    }

    /** Replaces the state with a checkpoint's, or with none. It copies no table, so it is quick at any size. */
    public void restore(@Nullable Path checkpoint) throws IOException {
        long stamp = inUse.writeLock();
        try {
            closeDatabase();
            if (checkpoint == null) {
                Directories.recreate(directory);
            } else {
                Directories.cloneDatabase(checkpoint, directory);
            }
            database = RocksDB.open(options.get(), directory.toString());
        } catch (RocksDBException e) {
            throw failure(directory, e);
        } finally {
            inUse.unlockWrite(stamp);
        }
    }

    /** Applies an entry's changes atomically. */
    public void apply(ByteBuffer changes, TermIndex position) {
        use(db -> {
            batch.clear();
            Changes.forEach(changes, this::addToBatch);
            ByteBuffer encoded = ByteBuffer.allocate(2 * Long.BYTES);
            batch.put(
                    POSITION,
                    encoded.putLong(position.getTerm())
                            .putLong(position.getIndex())
                            .array());
            db.write(withoutLog, batch);
            return null;
        });
    }

    private void addToBatch(byte[] key, byte @Nullable [] value) {
        try {
            if (value == null) {
                batch.delete(key);
            } else {
                batch.put(key, value);
            }
        } catch (RocksDBException e) {
            throw new UncheckedIOException(failure(directory, e));
        }
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return use(db -> db.get(key));
    }

    @Override
    public void scan(byte[] from, byte @Nullable [] to, BiPredicate<byte[], byte[]> visitor) {
        use(db -> {
            byte[] stalledAt = scan(db, from, to, visitor, TOLERATED_TOMBSTONES);
            if (stalledAt != null) {
                long start = System.nanoTime();
                scan(db, stalledAt, to, visitor, 0);
                sweeper.wasted(System.nanoTime() - start, stalledAt, to);
            }
            return null;
        });
    }

    /** Returns the key to go on from if it met too many tombstones, of which 0 means any number. */
    private static byte @Nullable [] scan(
            RocksDB db, byte[] from, byte @Nullable [] to, BiPredicate<byte[], byte[]> visitor, int tombstones)
            throws RocksDBException {
        byte[] last = null;
        try (Slice bound = to == null ? null : new Slice(to);
                ReadOptions read = new ReadOptions().setMaxSkippableInternalKeys(tombstones);
                RocksIterator rows = db.newIterator(bound == null ? read : read.setIterateUpperBound(bound))) {
            for (rows.seek(from); rows.isValid(); rows.next()) {
                last = rows.key();
                if (!visitor.test(last, rows.value())) {
                    return null;
                }
            }
            rows.status();
            return null;
        } catch (RocksDBException e) {
            if (tombstones == 0 || e.getStatus().getCode() != Status.Code.Incomplete) {
                throw e;
            }
            return last == null ? from : Arrays.copyOf(last, last.length + 1);
        }
    }

    private void compact(byte[] from, byte @Nullable [] to) {
        use(db -> {
            // Unless forced, RocksDB may move a file of tombstones to the last level without dropping them.
            try (CompactRangeOptions compaction = new CompactRangeOptions()
                    .setBottommostLevelCompaction(CompactRangeOptions.BottommostLevelCompaction.kForceOptimized)) {
                db.compactRange(db.getDefaultColumnFamily(), from, to, compaction);
            }
            return null;
        });
    }

    /** Writes the state as of some recent entry to a new directory, durably, while entries go on being applied. */
    void checkpointTo(Path target) {
        use(db -> {
            try (Checkpoint checkpoint = Checkpoint.create(db)) {
                checkpoint.createCheckpoint(target.toString());
            }
            return null;
        });
    }

    /** The last entry that a checkpoint holds. */
    TermIndex positionOf(Path checkpoint) throws IOException {
        try (RocksDB db = RocksDB.openReadOnly(options.get(), checkpoint.toString())) {
            ByteBuffer position = ByteBuffer.wrap(db.get(POSITION));
            return TermIndex.valueOf(position.getLong(), position.getLong());
        } catch (RocksDBException e) {
            throw failure(checkpoint, e);
        }
    }

    private byte @Nullable [] use(Operation operation) {
        long stamp = inUse.readLock();
        try {
            if (database == null) {
                throw new UncheckedIOException(new IOException("the database in " + directory + " is closed"));
            }
            return operation.runOn(database);
        } catch (RocksDBException e) {
            throw new UncheckedIOException(failure(directory, e));
        } finally {
            inUse.unlockRead(stamp);
        }
    }

    private static IOException failure(Path directory, RocksDBException cause) {
        return new IOException("the database in " + directory + " failed: " + cause.getMessage(), cause);
    }

    private void closeDatabase() {
        if (database != null) {
            database.close();
            database = null;
        }
    }

    @Override
    public void close() {
        long stamp = inUse.writeLock();
        try {
            closeDatabase();
            batch.close();
            withoutLog.close();
        } finally {
            inUse.unlockWrite(stamp);
        }
    }

    private interface Operation {
        byte @Nullable [] runOn(RocksDB db) throws RocksDBException;
    }
}
