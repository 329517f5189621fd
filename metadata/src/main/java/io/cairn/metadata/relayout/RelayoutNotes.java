package io.cairn.metadata.relayout;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What one leader remembers to spare re-layout work. */
public final class RelayoutNotes {
    /** Smaller families are read again for each turn. */
    private static final int LEAST_FILES = 64;

    private static final int MAX_FAMILIES = 16;

    /** Bounds how long a change of policy in another shard goes unseen. */
    private static final long FAMILY_LIFETIME = Duration.ofSeconds(10).toNanos();

    /** Far longer than a node takes to look at a new task. */
    private static final long SEARCH_MEMORY = Duration.ofMinutes(1).toNanos();

    private record Read(RelayoutFamily family, long at) {}

    private final LongSupplier nanoClock;
    private final SequencedMap<Long, Read> families = new LinkedHashMap<>();
    private long searchedAt;

    public RelayoutNotes(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        this.searchedAt = nanoClock.getAsLong(); // The last leader may have.
    }

    static boolean isWorthKeeping(int files) {
        return files >= LEAST_FILES;
    }

    public @Nullable RelayoutFamily family(long content) {
        Read read = families.get(content);
        return read == null || nanoClock.getAsLong() - read.at() >= FAMILY_LIFETIME ? null : read.family();
    }

    void keep(long content, RelayoutFamily family) {
        families.remove(content);
        if (isWorthKeeping(family.size())) {
            families.put(content, new Read(family, nanoClock.getAsLong()));
        }
        if (families.size() > MAX_FAMILIES) {
            families.pollFirstEntry();
        }
    }

    /** For files that may have come under another policy. */
    void forgetFamilies() {
        families.clear();
    }

    void searched() {
        searchedAt = nanoClock.getAsLong();
    }

    public boolean hasSearchedOfLate() {
        return nanoClock.getAsLong() - searchedAt < SEARCH_MEMORY;
    }
}
