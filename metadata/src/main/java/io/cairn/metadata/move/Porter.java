package io.cairn.metadata.move;

import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.Row;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.MoveTask;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;

/** Works off a shard's queue of moves, one batch at a time. The tasks take turns, and one that is stuck sits some out. */
final class Porter {
    private static final long LEAST_PAUSE = Duration.ofMillis(1).toNanos();
    private static final long LONGEST_PAUSE = Duration.ofMillis(100).toNanos();
    private static final long LEAST_REST = Duration.ofMillis(20).toNanos();
    private static final long LONGEST_REST = Duration.ofSeconds(2).toNanos();
    private static final int MAX_RESTING = 256;

    private record Rest(long length, long end) {}

    private final Leadership leadership;
    private final Work.Runner runner;
    private final LongSupplier nanoClock;
    private final BiConsumer<Long, Runnable> timer;
    private final Map<Long, Rest> resting = new HashMap<>();
    private boolean isBusy;
    private long last;
    private boolean advanced;

    /** @param timer runs a task after so many nanoseconds, unless the term has ended */
    Porter(Leadership leadership, Work.Runner runner, LongSupplier nanoClock, BiConsumer<Long, Runnable> timer) {
        this.leadership = leadership;
        this.runner = runner;
        this.nanoClock = nanoClock;
        this.timer = timer;
    }

    boolean isBusy() {
        return isBusy;
    }

    /** The queue may have a new task. */
    void wake() {
        if (!isBusy) {
            isBusy = true;
            timer.accept(LEAST_PAUSE, this::step);
        }
    }

    private void step() {
        List<Row<MoveTask>> next =
                leadership.begin().scan(Tables.MOVE_QUEUE, Key.EMPTY, Key.of(last), resting.size() + 1);
        for (Row<MoveTask> row : next) {
            Rest rest = resting.get(row.key().longAt(0));
            if (rest == null || nanoClock.getAsLong() - rest.end() >= 0) {
                last = row.key().longAt(0);
                carry(last);
                return;
            }
        }
        if (last != 0) {
            last = 0;
            step();
        } else if (next.isEmpty()) {
            resting.clear();
            isBusy = false;
        } else {
            timer.accept(LEAST_REST, this::step);
        }
    }

    private void carry(long directory) {
        long begunAt = nanoClock.getAsLong();
        Idleness idleness = new Idleness(nanoClock, _ -> true);
        runner.run(
                site -> {
                    site.requireMovable();
                    advanced = new Handover(site, idleness, directory).step();
                },
                committed -> carried(directory, committed && advanced, nanoClock.getAsLong() - begunAt));
    }

    /** It pauses for half of the time that the batch took, so that the callers who waited for it get their turn. */
    private void carried(long directory, boolean succeeded, long took) {
        Rest before = resting.remove(directory);
        long pause = Math.clamp(took / 2, LEAST_PAUSE, LONGEST_PAUSE);
        if (!succeeded && resting.size() < MAX_RESTING) {
            long length = Math.clamp(before == null ? took : 2 * before.length(), LEAST_REST, LONGEST_REST);
            resting.put(directory, new Rest(length, nanoClock.getAsLong() + length));
        } else if (!succeeded) {
            pause = LONGEST_PAUSE;
        }
        timer.accept(pause, this::step);
    }
}
