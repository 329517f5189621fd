package io.cairn.node.relayout;

import io.cairn.protocol.wire.FindRelayouts;
import io.cairn.protocol.wire.FindRelayouts.Among;
import io.cairn.protocol.wire.RelayoutOffer;
import java.io.IOException;
import java.time.Duration;

/** Goes round and round one shard's queued, waiting and set-aside files. */
final class Rounds {
    /** Between two looks at the files that were set aside. */
    private static final Duration REVIEW_PERIOD = Duration.ofMinutes(1);

    /** Asks the shard for files, and starts on them. */
    interface Taker {
        RelayoutOffer take(FindRelayouts.Builder find) throws IOException, InterruptedException;
    }

    private final Taker taker;
    private long queuedAfter;
    private long waitingAfter;
    private long asideAfter;
    private long reviewedAt = System.nanoTime();

    Rounds(Taker taker) {
        this.taker = taker;
    }

    /** Returns whether there is more to do at once. */
    boolean step() throws IOException, InterruptedException {
        RelayoutOffer queued = take(Among.QUEUED, queuedAfter);
        queuedAfter = queued.getLast();
        if (queuedAfter != 0 || queued.getSearching()) {
            return true;
        }
        waitingAfter = take(Among.WAITING, waitingAfter).getLast();
        if (asideAfter != 0 || System.nanoTime() - reviewedAt > REVIEW_PERIOD.toNanos()) {
            asideAfter = take(Among.SET_ASIDE, asideAfter).getLast();
            reviewedAt = System.nanoTime();
        }
        return false;
    }

    private RelayoutOffer take(Among among, long after) throws IOException, InterruptedException {
        return taker.take(FindRelayouts.newBuilder().setAmong(among).setAfter(after));
    }
}
