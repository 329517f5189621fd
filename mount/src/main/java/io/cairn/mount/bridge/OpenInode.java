package io.cairn.mount.bridge;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What the kernel has of an open file: above all, whether its pages can be trusted. */
final class OpenInode {
    int opens;
    /** Whether the mode that was last seen has bits that a write clears. */
    boolean setuid;
    /** The invalidation that is to clear the suspicion, while there is one. */
    @Nullable
    CompletableFuture<Void> cleansing;

    /** The client holds <i>cache</i>, and will announce its loss. */
    private boolean cached;

    private boolean filled;
    private boolean suspect;
    private long doubts;

    /** They are kept if <i>cache</i> has been held since they were read under an earlier open. */
    OpenInode(boolean kept) {
        cached = kept;
        filled = kept;
    }

    /** Whether the pages, or the kernel's size, may be other than the file's. */
    boolean isSuspect() {
        return suspect;
    }

    /** Until something is read, an earlier open may have yet to drop the pages from before. */
    boolean mayKeepPages() {
        return filled && cached && !suspect;
    }

    boolean isFilled() {
        return filled;
    }

    void gainCache() {
        cached = true;
    }

    void loseCache() {
        cached = false;
        doubt();
    }

    /** A read into pages begins. It holds their locks, so an invalidation from now on comes after it. */
    void fill() {
        filled = true;
        if (!cached) {
            doubt();
        }
    }

    /** Only recent kernels keep pages in step with a direct write, and none knows where an append lands. */
    void write() {
        if (filled) {
            doubt();
        }
    }

    /** To be called before an invalidation. Run the result after it. */
    Runnable beginCleansing() {
        long before = doubts;
        return () -> suspect = doubts != before || !cached;
    }

    private void doubt() {
        suspect = true;
        doubts++;
    }
}
