package io.cairn.metadata.move;

import com.google.protobuf.ByteString;
import io.cairn.metadata.state.Place;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;

/**
 * Where a shard's operations go, from a sample of a few hundred a second. A sample fades with its age. They are added
 * up by directory only when somebody asks, so a request costs an increment, and renames and moves need no care.
 */
public final class Popularity {
    static final int MAX_SAMPLES = 4096;

    private static final int SAMPLES_A_SECOND = 256;
    private static final double HALF_LIFE = Duration.ofSeconds(2).toNanos();
    private static final long FORGOTTEN_AFTER = Duration.ofSeconds(16).toNanos();

    private record Seen(Place place, int operations, long at) {}

    private final LongSupplier nanoClock;
    private final Deque<Seen> seen = new ArrayDeque<>();

    /** Gaps of one length would fall in step with a client that repeats a few calls. */
    private final SplittableRandom gaps = new SplittableRandom(0);

    private long operations;
    private long operationsAtTick;
    private int meanGap = 1;
    private int untilNext = 1;

    public Popularity(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    /** Counts an operation, and tells whether to {@link #note} where it went. */
    public boolean count() {
        operations++;
        if (--untilNext > 0) {
            return false;
        }
        untilNext = gaps.nextInt(1, 2 * meanGap);
        return true;
    }

    public void note(Place place) {
        if (seen.size() == MAX_SAMPLES) {
            seen.removeFirst();
        }
        seen.addLast(new Seen(place, meanGap, nanoClock.getAsLong()));
    }

    long operations() {
        return operations;
    }

    /** Called each second. */
    void tick() {
        meanGap = Math.clamp((operations - operationsAtTick) / SAMPLES_A_SECOND, 1, 1 << 16);
        untilNext = Math.min(untilNext, 2 * meanGap);
        operationsAtTick = operations;
        long now = nanoClock.getAsLong();
        while (!seen.isEmpty() && now - seen.getFirst().at() > FORGOTTEN_AFTER) {
            seen.removeFirst();
        }
    }

    /** Their weights add up to operations a second. */
    List<Sample> samples() {
        long now = nanoClock.getAsLong();
        return seen.stream()
                .map(one -> new Sample(one.place(), rateOf(one, now)))
                .toList();
    }

    /** The operations a second on a directory's own names. */
    double rateIn(long directory) {
        long now = nanoClock.getAsLong();
        return seen.stream()
                .filter(one -> one.place().directory() == directory)
                .mapToDouble(one -> rateOf(one, now))
                .sum();
    }

    /** Empty if none has been used lately. */
    ByteString latestNameIn(long directory) {
        return seen.reversed().stream()
                .map(Seen::place)
                .filter(place -> place.directory() == directory && !place.name().isEmpty())
                .map(Place::name)
                .findFirst()
                .orElse(ByteString.EMPTY);
    }

    private static double rateOf(Seen one, long now) {
        double meanLifeInSeconds =
                HALF_LIFE / Math.log(2) / Duration.ofSeconds(1).toNanos();
        return one.operations() * Math.pow(0.5, (now - one.at()) / HALF_LIFE) / meanLifeInSeconds;
    }
}
