package io.cairn.storage.store.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompactionOptionsUniversal;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionType;
import org.rocksdb.FlushOptions;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** RocksDB without a log. It takes one batch per checkpoint, so what a crash leaves is always a whole checkpoint. */
final class Index implements AutoCloseable {
    private static final long BLOCK_CACHE_BYTES = 16 << 20;

    static {
        RocksDB.loadLibrary();
    }

    private final RocksDB db;

    private Index(RocksDB db) {
        this.db = db;
    }

    static Index open(Path directory, boolean create) throws IOException {
        // The database keeps its own references to the cache and the filter.
        try (LRUCache cache = new LRUCache(BLOCK_CACHE_BYTES, 0);
                BloomFilter filter = new BloomFilter();
                CompactionOptionsUniversal merging = new CompactionOptionsUniversal().setSizeRatio(50);
                Options options = new Options()) {
            options.setCreateIfMissing(create)
                    // Checkpoints are small and span all keys, which levels would rewrite over and over.
                    .setCompactionStyle(CompactionStyle.UNIVERSAL)
                    // With only the default four runs, each checkpoint would rewrite more as the index grows.
                    .setLevel0FileNumCompactionTrigger(8)
                    .setCompactionOptionsUniversal(merging)
                    .setCompressionType(CompressionType.NO_COMPRESSION)
                    .setAllowFAllocate(false)
                    .setMaxOpenFiles(128)
                    .setMaxManifestFileSize(1 << 20)
                    .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                    .setKeepLogFileNum(2)
                    .setTableFormatConfig(new BlockBasedTableConfig()
                            .setBlockCache(cache)
                            .setFilterPolicy(filter)
                            .setCacheIndexAndFilterBlocks(true)
                            .setIndexType(IndexType.kTwoLevelIndexSearch)
                            .setPartitionFilters(true));
            return new Index(RocksDB.open(options, directory.toString()));
        } catch (RocksDBException e) {
            throw new IOException("cannot open the index in " + directory + ": " + e.getMessage(), e);
        }
    }

    byte @Nullable [] get(Key key) throws IOException {
        try {
            return db.get(key.bytes());
        } catch (RocksDBException e) {
            throw unreadable(e);
        }
    }

    long checkpointedGeneration() throws IOException {
        byte[] value = get(Keys.CHECKPOINTED_GENERATION);
        return value == null ? 0 : ByteBuffer.wrap(value).getLong();
    }

    /** Atomically and durably takes in a generation's entries and its number. */
    void checkpoint(Generation generation) throws IOException {
        try (WriteBatch batch = new WriteBatch();
                WriteOptions unlogged = new WriteOptions();
                FlushOptions flush = new FlushOptions()) {
            for (Map.Entry<Key, Optional<byte[]>> entry : generation.entries.entrySet()) {
                if (entry.getValue().isPresent()) {
                    batch.put(entry.getKey().bytes(), entry.getValue().get());
                } else {
                    batch.delete(entry.getKey().bytes());
                }
            }
            batch.put(
                    Keys.CHECKPOINTED_GENERATION.bytes(),
                    ByteBuffer.allocate(Long.BYTES).putLong(generation.number).array());
            db.write(unlogged.setDisableWAL(true), batch);
            db.flush(flush.setWaitForFlush(true));
        } catch (RocksDBException e) {
            throw new IOException("cannot write the index: " + e.getMessage(), e);
        }
    }

    Cursor seek(Key from, Key to) {
        return new Cursor(from, to);
    }

    @Override
    public void close() {
        db.close();
    }

    private static IOException unreadable(RocksDBException e) {
        return new IOException("cannot read the index: " + e.getMessage(), e);
    }

    /** Walks a range of keys in order. */
    final class Cursor implements AutoCloseable {
        private final ReadOptions options = new ReadOptions();
        private final Slice end;
        private final RocksIterator iterator;

        private Cursor(Key from, Key to) {
            end = new Slice(to.bytes());
            iterator = db.newIterator(options.setIterateUpperBound(end));
            iterator.seek(from.bytes());
        }

        /** The current key, or null past the end. */
        @Nullable
        Key key() throws IOException {
            if (iterator.isValid()) {
                return new Key(iterator.key());
            }
            try {
                iterator.status();
                return null;
            } catch (RocksDBException e) {
                throw unreadable(e);
            }
        }

        /** Gives the current value and moves on. */
        byte[] take() {
            byte[] value = iterator.value();
            iterator.next();
            return value;
        }

        @Override
        public void close() {
            iterator.close();
            options.close();
            end.close();
        }
    }
}
