package io.cairn.storage.chain;

import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.Committed;
import io.cairn.protocol.wire.Synced;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The free space on a chain's fullest disk. What the head last heard is good enough to accept a write. A refusal is
 * final, so it rests only on figures that were measured after the write came.
 */
final class Room {
    static final long UNKNOWN = -1;

    private final Term term;
    private final Host host;
    private final List<Long> followers;
    private final Map<Long, Long> answers = new HashMap<>();

    /** One at a time is enough, since a group's later mutations wait behind it. */
    private @Nullable Request doubted;

    private long query;

    Room(Term term) {
        this.term = term;
        this.host = term.host;
        this.followers = term.others();
    }

    /** {@link #UNKNOWN} while the followers are being asked. Held requests are tried again once all have answered. */
    @SuppressWarnings("ReferenceEquality") // A request with the same bytes is a later one, and is asked about anew.
    long freeBytesFor(Request request) {
        int bytes = request.payload().readableBytes();
        if (bytes == 0) {
            return Long.MAX_VALUE;
        }
        long own = host.freeBytes();
        long heard = leastOf(own, host::freeBytesOf);
        if (bytes <= heard || bytes > own) {
            return heard;
        }
        if (request != doubted) {
            doubted = request;
            query = host.nextQueryId() | 1;
            answers.clear();
            ask();
        }
        return leastOf(own, disk -> answers.getOrDefault(disk, UNKNOWN));
    }

    void hear(long disk, Synced synced) {
        host.heardFreeBytes(disk, synced.getFreeBytes());
        if (isAsking() && synced.getSpaceQuery() == query) {
            answers.put(disk, synced.getFreeBytes());
            if (!isAsking()) {
                host.held.retry();
            }
        }
    }

    void tick() {
        if (isAsking() && host.every(Timing.DISK_TICKS_TO_REPEAT)) {
            ask();
        }
    }

    private boolean isAsking() {
        return doubted != null && answers.size() < followers.size();
    }

    private void ask() {
        Committed question = Committed.newBuilder().setSpaceQuery(query).build();
        followers.forEach(disk -> term.send(disk, ChainMessage.newBuilder().setCommitted(question)));
    }

    private long leastOf(long own, ToLongFunction<Long> freeBytesOf) {
        long least = own;
        for (Long disk : followers) {
            least = Math.min(least, freeBytesOf.applyAsLong(disk));
        }
        return least;
    }
}
