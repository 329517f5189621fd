package io.cairn.manager.balance;

import io.cairn.manager.map.Draft;
import io.cairn.manager.placement.Levelling;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Runs the {@link Levelling} whenever the map has changed, and logs it as a step. It need not wait for an imbalance to
 * last, since a disk's share does not waver.
 */
final class Filling {
    /** Loads change what may move, though the map does not. */
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

    /** A look takes time for each group, so a large cluster gets fewer. */
    private static final Duration PAUSE_PER_GROUP = Duration.ofNanos(40_000);

    private long lookedAt;
    private long lookedAtEpoch;
    private long pause;
    private boolean wasOn;
    private double spread = Double.NaN;

    /** Returns whether the draft has changed. */
    boolean plan(Draft draft, Loads loads, boolean on, long now, Consumer<Step> taker) {
        boolean hasNews = draft.isChanged() || draft.epoch() != lookedAtEpoch || on != wasOn;
        if (lookedAtEpoch != 0 && now - lookedAt < (hasNews ? pause : LONGEST_PAUSE.toNanos())) {
            return false;
        }
        lookedAt = now;
        lookedAtEpoch = draft.epoch();
        wasOn = on;
        pause = draft.map().groups().size() * PAUSE_PER_GROUP.toNanos();
        Levelling.Result result = Levelling.plan(draft, loads::isBusy, on);
        spread = result.spread();
        if (result.copies() > 0) {
            taker.accept(describe(result));
        }
        if (result.copies() > 0 || result.isUnderWay()) {
            spread = Double.NaN;
        }
        return result.hasChanged();
    }

    private Step describe(Levelling.Result result) {
        Set<String> takers = result.takers();
        return new Step(
                Step.Cost.MOVE,
                result.spread(),
                "Move %s of placement groups to %s"
                        .formatted(
                                result.copies() == 1 ? "1 replica" : result.copies() + " replicas",
                                takers.size() > 3 ? takers.size() + " nodes" : String.join(", ", takers)),
                "a disk of %s is %s%% off its share".formatted(result.furthest(), Math.round(100 * result.spread())),
                Set.of(),
                Balancer.PERIOD,
                new Gauge("the furthest that a disk is off its share", _ -> spread),
                _ -> {});
    }
}
