package io.cairn.storage.store.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The disk as the event loop sees it: the open generation, over the sealed one if there is one, over the last
 * checkpoint.
 */
final class Contents implements AutoCloseable {
    private static final int CACHED_ENTRY_BYTES = 8 << 20;
    private static final int MEMORY_PER_ENTRY = 128;
    static final int OPEN_FILES = 256;

    private final Index index;
    private final DataDirectory data;
    private final List<Generation> newestFirst = new ArrayList<>();
    private final Lru<Key, Optional<byte[]>> entries = new Lru<>(CACHED_ENTRY_BYTES, Contents::weigh, _ -> {});
    private final Lru<Long, DataFile> files = new Lru<>(OPEN_FILES, (_, _) -> 1, this::closeOnceWritten);

    /** Those that have left {@link #files} too early to be opened afresh. */
    private final Map<Long, DataFile> unwritten = new HashMap<>();

    Contents(Index index, DataDirectory data) throws IOException {
        this.index = index;
        this.data = data;
        newestFirst.add(new Generation(index.checkpointedGeneration() + 1));
    }

    /** The generation that takes new effects. */
    Generation open() {
        return newestFirst.getFirst();
    }

    /** The generation that waits for its checkpoint. */
    @Nullable
    Generation sealed() {
        return newestFirst.size() > 1 ? newestFirst.getLast() : null;
    }

    void seal() {
        newestFirst.addFirst(new Generation(open().number + 1));
    }

    void dropSealed() {
        newestFirst.removeLast();
        List<DataFile> kept = List.copyOf(unwritten.values());
        unwritten.clear();
        kept.forEach(this::closeOnceWritten);
    }

    long uncheckpointedWeight() {
        Generation sealed = sealed();
        return open().weight() + (sealed == null ? 0 : sealed.weight());
    }

    void apply(Effect effect) {
        open().apply(effect);
        switch (effect) {
            case Effect.Put(Key key, var _) -> entries.remove(key);
            case Effect.Delete(Key key) -> entries.remove(key);
            case Effect.RemoveFile(long file) -> files.remove(file);
            case Effect.WriteBlock _, Effect.FreeBlocks _ -> {}
        }
    }

    byte @Nullable [] get(Key key) throws IOException {
        Optional<byte[]> value = entries.get(key);
        if (value == null) {
            Generation changedIn = newestChangeOf(key);
            value = changedIn == null
                    ? Optional.ofNullable(index.get(key))
                    : changedIn.entries.getOrDefault(key, Optional.empty());
            entries.add(key, value);
        }
        return value.orElse(null);
    }

    /** The first {@code limit} entries from {@code from}, inclusive, up to {@code to}, exclusive. */
    List<Map.Entry<Key, byte[]>> scan(Key from, Key to, int limit) throws IOException {
        List<Map.Entry<Key, byte[]>> found = new ArrayList<>();
        try (Index.Cursor cursor = index.seek(from, to)) {
            for (Key next = from; found.size() < limit; ) {
                Key stored = cursor.key();
                Key key = firstChangedKey(next, stored == null ? to : stored);
                if (key.compareTo(to) >= 0) {
                    break;
                }
                Optional<byte[]> value = key.equals(stored) ? Optional.of(cursor.take()) : Optional.empty();
                for (Generation generation : newestFirst.reversed()) {
                    value = generation.entries.getOrDefault(key, value);
                }
                value.ifPresent(bytes -> found.add(Map.entry(key, bytes)));
                next = key.next();
            }
        }
        return found;
    }

    /** The bytes of a block if they are still waiting for a checkpoint, and so are not yet in their file. */
    byte @Nullable [] stagedBlock(BlockAddress address) {
        for (Generation generation : newestFirst) {
            byte[] bytes = generation.blocks.get(address);
            if (bytes != null) {
                return bytes;
            }
        }
        return null;
    }

    /** A block that holds {@code length} bytes, unverified. This waits for the disk if the block is cold. */
    byte[] block(BlockAddress address, int length) throws IOException {
        byte[] bytes = stagedBlock(address);
        if (bytes == null) {
            bytes = new byte[length];
            file(address.file()).read(address.position(), ByteBuffer.wrap(bytes));
        }
        return bytes;
    }

    /** Lends an open file until the next call. Whoever needs it for longer retains it. */
    DataFile file(long id) throws IOException {
        DataFile file = files.get(id);
        if (file == null) {
            file = unwritten.containsKey(id) ? unwritten.remove(id) : data.open(id);
            files.add(id, file);
        }
        return file;
    }

    @Override
    public void close() {
        files.clear();
        unwritten.values().forEach(DataFile::release);
    }

    private void closeOnceWritten(DataFile file) {
        if (file.hasDeferredWrites()) {
            unwritten.put(file.id(), file);
        } else {
            file.release();
        }
    }

    private @Nullable Generation newestChangeOf(Key key) {
        for (Generation generation : newestFirst) {
            if (generation.entries.containsKey(key)) {
                return generation;
            }
        }
        return null;
    }

    /** The first key from {@code from} on that a generation has changed, or {@code limit} if that comes first. */
    private Key firstChangedKey(Key from, Key limit) {
        Key first = limit;
        for (Generation generation : newestFirst) {
            Key key = generation.entries.ceilingKey(from);
            if (key != null && key.compareTo(first) < 0) {
                first = key;
            }
        }
        return first;
    }

    private static int weigh(Key key, Optional<byte[]> value) {
        return MEMORY_PER_ENTRY + key.bytes().length + (value.isPresent() ? value.get().length : 0);
    }
}
