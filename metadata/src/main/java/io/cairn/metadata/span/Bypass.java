package io.cairn.metadata.span;

import java.util.HashSet;
import java.util.Set;

/**
 * Lets background work go round the items that another shard has locked. A coordinator without a leader keeps its locks
 * for as long as that lasts, and the other items need not wait for it.
 */
public final class Bypass {
    private final Set<Long> skipped = new HashSet<>();

    /** Does the work unless the item is skipped, and says which. If it meets a lock, the try starts again without it. */
    public boolean attempt(long item, Runnable work) {
        if (skips(item)) {
            return false;
        }
        try {
            work.run();
            return true;
        } catch (Detour.Locked _) {
            skip(item);
            throw new Detour.Again();
        }
    }

    public void skip(long item) {
        skipped.add(item);
    }

    public boolean skips(long item) {
        return skipped.contains(item);
    }

    public int skippedCount() {
        return skipped.size();
    }

    /** Called each second, to give every item another chance. */
    public void reset() {
        skipped.clear();
    }
}
