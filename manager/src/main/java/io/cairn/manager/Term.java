package io.cairn.manager;

import static java.util.Objects.requireNonNull;

import io.cairn.consensus.Leadership;
import io.cairn.consensus.Outcome;
import io.cairn.manager.chain.Chains;
import io.cairn.manager.map.Draft;
import io.cairn.manager.map.Ledger;
import io.cairn.manager.map.MapFeed;
import io.cairn.manager.member.Disks;
import io.cairn.manager.member.Liveness;
import io.cairn.manager.member.Registration;
import io.cairn.manager.member.Reports;
import io.cairn.manager.member.Seating;
import io.cairn.manager.placement.NewPools;
import io.cairn.manager.placement.Repairs;
import io.cairn.manager.status.Status;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.Shard;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * One spell as the manager's leader. Reports change the draft of the next epoch; then each planner in turn brings its
 * part of the draft in line, and it is committed. Everything runs on one executor.
 */
final class Term {
    /** Storage measures the age of its records of clients in epochs, so they must keep coming. */
    static final Duration RENEWAL = Duration.ofMinutes(5);

    private final Reports reports = new Reports();
    private final Repairs repairs = new Repairs();
    private final Manager.Settings settings;
    private final Executor executor;
    private final Ledger ledger;
    private final Liveness liveness;
    private final Disks disks;
    private final long startedAt;
    private long changedAt;
    private boolean groupsAreSettled;
    private boolean planIsDue;

    /** {@code onEpoch} runs whenever the feed has moved on. */
    Term(Manager.Settings settings, Leadership leadership, MapFeed feed, Executor executor, Runnable onEpoch) {
        this.settings = settings;
        this.executor = executor;
        this.startedAt = now();
        this.changedAt = startedAt;
        this.ledger = new Ledger(leadership, feed, () -> {
            onEpoch.run();
            planSoon();
        });
        this.liveness = new Liveness(settings.gracePeriod(), startedAt);
        this.disks = new Disks(ledger, settings.gracePeriod());
        if (ledger.committed().epoch() == 0) {
            settings.founders().forEach(ledger.draft()::put);
            ledger.draft().put(Shard.newBuilder().setId(Defaults.ROOT_SHARD).build());
        }
        planSoon();
    }

    void hear(NodeReport report) throws CairnException {
        String name = report.getNode().getName();
        Draft draft = ledger.draft();
        if (!Registration.admit(draft, report, liveness.isHeard(name, now()))) {
            return;
        }
        Node node = requireNonNull(draft.map().nodes().get(name));
        boolean seatsChanged = !report.getSeatsList().equals(reports.of(name).getSeatsList());
        reports.put(report);
        liveness.hear(name, now());
        disks.hear(node, report.getDisksList());
        disks.giveUpMissing(node, report.getDisksList());
        report.getAwaitedGroupsList().stream()
                .filter(group -> draft.group(group) != null)
                .forEach(group -> repairs.boost(group, now()));
        if (draft.isChanged() || seatsChanged || !node.getUp()) {
            planSoon();
        }
    }

    void hear(ChainReport report) {
        Draft draft = ledger.draft();
        Node node = draft.map().nodes().get(report.getNode());
        if (node == null || node.getIncarnation() != report.getIncarnation()) {
            return;
        }
        liveness.hear(report, now());
        disks.hear(node, report.getDisksList());
        ClusterMap map = draft.map();
        for (ChainEvent event : report.getEventsList()) {
            Group group = draft.group(event.getGroup());
            if (group != null) {
                draft.put(Chains.after(event, report, group, map));
            }
        }
        if (draft.isChanged() || report.getSuspectsCount() > 0) {
            planSoon();
        }
    }

    /** Starts again, empty, those of the groups that are lost, and returns them. Confirm before telling anybody. */
    List<Long> abandon(List<Long> groups) {
        Draft draft = ledger.draft();
        ClusterMap map = draft.map();
        Set<Long> asked = Set.copyOf(groups);
        List<Group> lost = map.groups().values().stream()
                .filter(group -> asked.contains(group.getId()) && map.isLost(group))
                .toList();
        lost.forEach(group -> draft.put(Chains.acceptLoss(group, map)));
        plan();
        return lost.stream().map(Group::getId).toList();
    }

    /** Confirm before telling anybody. */
    Pool providePool(int replicas) throws CairnException {
        Pool pool = NewPools.provide(ledger.draft(), replicas);
        plan();
        return pool;
    }

    /** See {@link Ledger#confirm}. */
    void confirm(Consumer<Outcome> callback) {
        ledger.confirm(callback);
    }

    ClusterStatus status() {
        return Status.of(
                settings.node(),
                ledger.committed(),
                reports,
                node -> liveness.reportsWhileDown(node, now()),
                settings.gracePeriod());
    }

    /** Decides what the reports and the passing of time call for. Call it several times a second. */
    void plan() {
        long now = now();
        Draft draft = ledger.draft();
        liveness.plan(draft, now);
        disks.plan(now);
        Seating.plan(draft, reports);
        NewPools.planDefault(draft, Duration.ofNanos(now - startedAt));
        if (draft.isChanged() || !groupsAreSettled) {
            repairs.plan(draft, now);
            disks.forgetUnused();
            groupsAreSettled = !draft.isChanged();
        }
        if (draft.isChanged() || now - changedAt >= RENEWAL.toNanos()) {
            draft.renew();
            changedAt = now;
        }
        ledger.commit();
    }

    /** As a task of its own, so that the reports at hand share one epoch. */
    private void planSoon() {
        if (!planIsDue) {
            planIsDue = true;
            executor.execute(() -> {
                planIsDue = false;
                plan();
            });
        }
    }

    private long now() {
        return settings.nanoClock().getAsLong();
    }
}
