package io.cairn.manager.balance;

import static java.util.Comparator.comparing;

import io.cairn.consensus.Leadership;
import io.cairn.manager.map.Draft;
import io.cairn.manager.member.Reports;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.BalanceReport;
import io.cairn.protocol.wire.BalanceSettings;
import io.cairn.protocol.wire.NodeReport;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Each period, takes the cheapest steps that its tactics propose. It lasts as long as one leadership of the manager. */
public final class Balancer {
    public static final Duration PERIOD = Duration.ofSeconds(2);

    /** They bear on different things, but a large cluster should not change all over at once. */
    private static final int STEPS_AT_ONCE = 4;

    private final Loads loads = new Loads();
    private final Streaks streaks = new Streaks();
    private final Wishes wishes = new Wishes();
    private final Filling filling = new Filling();
    private final Reports reports;
    private final Journal journal;
    private final Aftermath aftermath;
    private final List<Tactic> tactics;
    private long lookedAt;

    /** It has the tactics of this package, and the others that are given. */
    public Balancer(Leadership leadership, Reports reports, List<Tactic> others, long now) {
        this.reports = reports;
        this.journal = new Journal(leadership);
        this.aftermath = new Aftermath(journal, now);
        this.lookedAt = now;
        this.tactics = Stream.concat(
                        Stream.of(
                                new Leaders(),
                                new ManagerSeat(aftermath.isResting(ManagerSeat.HAND_OVER, now), now),
                                new Sparing(),
                                new HotGroups(),
                                new Easing()),
                        others.stream())
                .toList();
    }

    public Loads loads() {
        return loads;
    }

    /** A node's report, with its load by the cluster's weights. */
    public NodeReport weigh(NodeReport report) {
        NodeReport.Builder weighed = Weights.weigh(report.toBuilder(), journal.settings());
        weighed.getUsageBuilder()
                .setOverloaded(loads.isOverloaded(report.getNode().getName()));
        return weighed.build();
    }

    /** Changes the settings that are given. Confirm before telling anybody. */
    public BalanceReport adjust(BalanceSettings changes) throws CairnException {
        BalanceSettings changed =
                journal.settings().toBuilder().mergeFrom(changes).build();
        Weights.check(changed);
        if (!changed.equals(journal.settings())) {
            journal.change(changed);
            Events.BALANCE.info(
                    "An administrator has set balancing %s, with weights of %s for CPU, %s for network and %s for disk, and a threshold of %s"
                            .formatted(
                                    changed.getOn() ? "on" : "off",
                                    changed.getCpuWeight(),
                                    changed.getNetworkWeight(),
                                    changed.getDiskWeight(),
                                    changed.getThreshold()));
        }
        return BalanceReport.newBuilder()
                .setSettings(changed)
                .addAllSteps(journal.steps())
                .build();
    }

    /** Call it at least once a period. */
    public void plan(Draft draft, long now) {
        wishes.plan(draft, reports, now);
        if (now - lookedAt < PERIOD.toNanos()) {
            return;
        }
        lookedAt = now;
        streaks.turn();
        loads.sample(draft.topology(), reports, journal.settings(), now);
        Situation situation = situation(draft, now);
        aftermath.review(situation);
        List<Step> proposed = tactics.stream()
                .flatMap(tactic -> tactic.propose(situation).stream())
                .sorted(comparing(Step::cost).thenComparingDouble(step -> -step.gain()))
                .toList();
        int room = journal.settings().getOn() ? STEPS_AT_ONCE : 0;
        for (Step step : proposed) {
            if (room > 0 && step.subjects().stream().noneMatch(subject -> aftermath.isResting(subject, now))) {
                room--;
                aftermath.follow(step, situation);
                step.change().accept(draft);
            }
        }
    }

    /** Evens out the disks, and returns whether it has moved anything. Call it while no groups are being split. */
    public boolean level(Draft draft, long now) {
        return filling.plan(draft, loads, journal.settings().getOn(), now, step -> {
            aftermath.follow(step, situation(draft, now));
            step.change().accept(draft);
        });
    }

    private Situation situation(Draft draft, long now) {
        return new Situation(draft.map(), reports, loads, streaks, now);
    }
}
