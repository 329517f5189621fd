package io.cairn.manager.balance;

import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.BalanceStep;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/**
 * Follows the steps that have been taken. Their subjects rest until the effect is known, and then longer if there was
 * none: twice as long for each such miss in a row.
 */
final class Aftermath {
    /** By how much a figure must fall for a step to have helped. */
    private static final double NOTICEABLE = 0.05;

    private static final int MOST_DOUBLINGS = 5;
    private static final Duration FORGIVEN_AFTER = Duration.ofMinutes(10);

    private record Watch(BalanceStep step, ToDoubleFunction<Situation> gauge, long dueAt) {}

    private record Penalty(int misses, long until) {}

    private final List<Watch> watches = new ArrayList<>();
    private final Map<String, Penalty> penalties = new HashMap<>();
    private final Journal journal;

    /** Takes over the steps that an earlier leader did not see to their end. */
    Aftermath(Journal journal, long now) {
        this.journal = journal;
        for (BalanceStep step : List.copyOf(journal.steps())) {
            if (!step.getEffect().isEmpty()) {
                continue;
            }
            if (step.getWatchedNode().isEmpty()) {
                journal.amend(step.toBuilder()
                        .setEffect("not measured, as the manager changed its leader")
                        .build());
                penalize(step, step.getMisses(), now + coolDownOf(step));
            } else {
                watch(step, Gauge.loadOf(step.getWatchedNode()).share(), now);
            }
        }
    }

    boolean isResting(String subject, long now) {
        Penalty penalty = penalties.get(subject);
        return (penalty != null && now - penalty.until() < 0)
                || watches.stream()
                        .anyMatch(watch -> watch.step().getSubjectsList().contains(subject));
    }

    /** Logs a step as it is taken. */
    void follow(Step step, Situation situation) {
        Gauge gauge = step.gauge();
        double before = gauge.share().applyAsDouble(situation);
        BalanceStep logged = journal.add(BalanceStep.newBuilder()
                .setTimeMicros(ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()))
                .setAction(step.action())
                .setReason(step.reason())
                .setGauge(gauge.name())
                .setBefore(Double.isFinite(before) ? before : 0)
                .addAllSubjects(new TreeSet<>(step.subjects()))
                .setCoolDownSeconds((int) step.coolDown().toSeconds())
                .setMisses(step.subjects().stream()
                        .map(penalties::get)
                        .filter(Objects::nonNull)
                        .mapToInt(Penalty::misses)
                        .max()
                        .orElse(0))
                .setWatchedNode(gauge.watchedNode()));
        Events.BALANCE.info("Step %s: %s, since %s".formatted(logged.getNumber(), step.action(), step.reason()));
        watch(
                logged,
                (gauge.watchedNode().isEmpty() ? gauge : Gauge.loadOf(gauge.watchedNode())).share(),
                situation.now());
    }

    /** Notes the effects that are due. */
    void review(Situation situation) {
        long now = situation.now();
        penalties.values().removeIf(penalty -> now - penalty.until() > FORGIVEN_AFTER.toNanos());
        watches.removeIf(
                watch -> !journal.has(watch.step()) || (now - watch.dueAt() >= 0 && conclude(watch, situation)));
    }

    private boolean conclude(Watch watch, Situation situation) {
        BalanceStep step = watch.step();
        if (!step.getWatchedNode().isEmpty() && !situation.loads().knows(step.getWatchedNode())) {
            journal.amend(step.toBuilder()
                    .setEffect("not measured, as " + step.getWatchedNode() + " is down")
                    .build());
            return true;
        }
        double after = watch.gauge().applyAsDouble(situation);
        if (!Double.isFinite(after)) {
            return false;
        }
        String effect =
                "%s went from %s to %s".formatted(step.getGauge(), Step.figure(step.getBefore()), Step.figure(after));
        journal.amend(step.toBuilder().setAfter(after).setEffect(effect).build());
        Events.BALANCE.info("After step %s, %s".formatted(step.getNumber(), effect));
        int misses = after <= step.getBefore() - NOTICEABLE ? 0 : Math.min(step.getMisses() + 1, MOST_DOUBLINGS);
        penalize(step, misses, situation.now() + coolDownOf(step) * ((1L << misses) - 1));
        return true;
    }

    private void watch(BalanceStep step, ToDoubleFunction<Situation> gauge, long now) {
        watches.add(new Watch(step, gauge, now + coolDownOf(step)));
    }

    private void penalize(BalanceStep step, int misses, long until) {
        step.getSubjectsList().forEach(subject -> penalties.put(subject, new Penalty(misses, until)));
    }

    private static long coolDownOf(BalanceStep step) {
        return TimeUnit.SECONDS.toNanos(step.getCoolDownSeconds());
    }
}
