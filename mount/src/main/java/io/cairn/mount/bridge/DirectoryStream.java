package io.cairn.mount.bridge;

import com.google.protobuf.ByteString;
import io.cairn.client.inode.Listed;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * An open directory. It holds one page of names, and the name that each earlier page starts after. An entry's cookie
 * has its page, its place there and a hash of its name, so seekdir(3) finds it again after its neighbours have changed.
 * If the entry itself is gone by then, its page is read from the start: names may repeat, but none is missed.
 */
final class DirectoryStream {
    /** Cookies up to this are free for "." and "..", and lead to the first name. */
    static final long BEFORE_FIRST = 2;

    private static final int HASH_BITS = 30;
    private static final int INDEX_BITS = 12;

    private final Function<ByteString, CompletableFuture<Listed>> source;
    private final List<ByteString> starts = new ArrayList<>(List.of(ByteString.EMPTY));
    private Listed listed = new Listed(List.of(), false);
    private int page = -1;

    /** The source gives the page that follows a name. */
    DirectoryStream(Function<ByteString, CompletableFuture<Listed>> source) {
        this.source = source;
    }

    /** Loads the page with the entry that follows a cookie, and gives that entry's index, or the last page's size. */
    CompletableFuture<Integer> seek(long cookie) {
        if (cookie <= BEFORE_FIRST) {
            // Offset 0 is also rewinddir(3), which must show the directory as it is now.
            return cookie != 0 && page == 0 ? settle(0) : load(0).thenCompose(_ -> settle(0));
        }
        int wanted = Math.clamp((cookie >>> (HASH_BITS + INDEX_BITS)) - 1, 0, starts.size() - 1);
        return wanted == page ? settle(indexAfter(cookie)) : load(wanted).thenCompose(_ -> settle(indexAfter(cookie)));
    }

    List<Listed.Child> children() {
        return listed.children();
    }

    long cookie(int index) {
        return (((page + 1L) << INDEX_BITS | index) << HASH_BITS) | hash(index);
    }

    private CompletableFuture<Integer> settle(int index) {
        return index == children().size() && listed.more()
                ? load(page + 1).thenCompose(_ -> settle(0))
                : CompletableFuture.completedFuture(index);
    }

    private int indexAfter(long cookie) {
        long hash = cookie & ((1 << HASH_BITS) - 1);
        int expected = (int) (cookie >>> HASH_BITS) & ((1 << INDEX_BITS) - 1);
        int size = children().size();
        // The nearest match, as names' hashes may collide.
        for (int distance = 0; distance <= Math.max(expected, size); distance++) {
            for (int index : new int[] {expected - distance, expected + distance}) {
                if (index >= 0 && index < size && hash(index) == hash) {
                    return index + 1;
                }
            }
        }
        return 0;
    }

    private long hash(int index) {
        return children().get(index).name().hashCode() & ((1 << HASH_BITS) - 1);
    }

    private CompletableFuture<Void> load(int number) {
        return source.apply(starts.get(number)).thenAccept(loaded -> {
            listed = loaded;
            page = number;
            if (loaded.more()) {
                ByteString last = loaded.children().getLast().name();
                if (number + 1 == starts.size()) {
                    starts.add(last);
                } else {
                    starts.set(number + 1, last);
                }
            }
        });
    }
}
