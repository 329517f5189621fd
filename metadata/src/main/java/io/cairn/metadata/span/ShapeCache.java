package io.cairn.metadata.span;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** A leader's copies of other shards' directories, and when it last heard that a directory's shape would change. */
final class ShapeCache {
    private static final int MAX_COPIES = 1 << 16;

    /** Directories share these. One that is taken for another only costs a fetch. */
    private static final int STAMPS = 1021;

    private final SequencedMap<Long, Foreign> byNumber = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<Key, Long> byPlace = new HashMap<>();
    private final long[] reshapedAt = new long[STAMPS];
    private final List<Foreign> unstored = new ArrayList<>();
    private long clock;

    void load(Reader reader) {
        StoredCopies.first(reader, MAX_COPIES).forEach(this::remember);
    }

    /** A count of changes, to note when a fetch is sent. */
    long now() {
        return clock;
    }

    /** Whether what was asked for at that time cannot have been overtaken by a change of this directory's shape. */
    boolean isUnchanged(long directory, long since) {
        return reshapedAt[Math.floorMod(directory, STAMPS)] <= since;
    }

    @Nullable
    Foreign get(long directory) {
        return byNumber.get(directory);
    }

    @Nullable
    Long at(Key place) {
        return byPlace.get(place);
    }

    /** The caller then {@linkplain #store stores} it, before anything else happens. */
    void keep(Foreign copy) {
        if (isUnchanged(copy.inode().number(), copy.askedAt())
                && !byNumber.containsKey(copy.inode().number())) {
            remember(copy);
            unstored.add(copy);
        }
    }

    void store(Line line) {
        if (!unstored.isEmpty()) {
            Transaction transaction = line.begin();
            // The rest can be fetched again.
            unstored.stream()
                    .takeWhile(_ -> transaction.writtenBytes() < Transaction.MAX_BYTES / 2)
                    .forEach(copy -> StoredCopies.put(transaction, copy));
            unstored.clear();
            line.commit(transaction, () -> {});
        }
    }

    /** Drops the copy, and voids whatever was fetched about the directory or is on its way. */
    void reshaped(long directory) {
        reshapedAt[Math.floorMod(directory, STAMPS)] = ++clock;
        remove(directory);
    }

    private void remember(Foreign copy) {
        if (byNumber.size() == MAX_COPIES) {
            remove(byNumber.firstEntry().getKey());
        }
        byNumber.put(copy.inode().number(), copy);
        byPlace.put(copy.inode().place().key(), copy.inode().number());
    }

    private void remove(long directory) {
        Foreign copy = byNumber.remove(directory);
        if (copy != null) {
            byPlace.remove(copy.inode().place().key(), directory);
        }
    }
}
