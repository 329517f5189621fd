package io.cairn.manager;

import static java.util.Objects.requireNonNull;

import io.cairn.consensus.Leadership;
import io.cairn.consensus.Outcome;
import io.cairn.manager.balance.Balancer;
import io.cairn.manager.balance.Wishes;
import io.cairn.manager.chain.Chains;
import io.cairn.manager.drain.Drains;
import io.cairn.manager.map.Draft;
import io.cairn.manager.map.Ledger;
import io.cairn.manager.map.MapFeed;
import io.cairn.manager.member.Disks;
import io.cairn.manager.member.Liveness;
import io.cairn.manager.member.Registration;
import io.cairn.manager.member.Reports;
import io.cairn.manager.member.Seating;
import io.cairn.manager.member.Seats;
import io.cairn.manager.placement.NewPools;
import io.cairn.manager.placement.Rebuilds;
import io.cairn.manager.placement.Repairs;
import io.cairn.manager.placement.Shedding;
import io.cairn.manager.shard.Founding;
import io.cairn.manager.shard.Orders;
import io.cairn.manager.shard.Sizing;
import io.cairn.manager.shard.Spreading;
import io.cairn.manager.status.News;
import io.cairn.manager.status.Statuses;
import io.cairn.manager.trust.Trust;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.GetStatus;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.Shard;
import java.time.Duration;
import java.util.List;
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
    private final Orders orders = new Orders();
    private final Drains drains = new Drains(reports);
    private final Manager.Settings settings;
    private final Executor executor;
    private final Ledger ledger;
    private final Liveness liveness;
    private final Disks disks;
    private final News news;
    private final Statuses statuses;
    private final Shedding shedding;
    private final Balancer balancer;
    private final Repairs repairs;
    private final Requests requests;
    private final Trust trust;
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
            tellNews();
            planSoon();
        });
        this.liveness = new Liveness(settings.node(), settings.gracePeriod(), startedAt);
        this.shedding = new Shedding(startedAt);
        this.balancer = new Balancer(leadership, reports, List.of(new Spreading(), new Sizing()), startedAt);
        this.repairs = new Repairs(balancer.loads()::isBusy);
        this.disks = new Disks(ledger, settings.gracePeriod());
        this.news = new News(ledger.committed(), reports, node -> liveness.whyDown(node, now()));
        this.statuses = new Statuses(settings.node(), reports, liveness, settings.gracePeriod());
        this.requests = new Requests(ledger, reports, drains, this::plan);
        this.trust = new Trust(
                leadership, ledger, reports, node -> liveness.isHeard(node, now()), this::plan, settings.nanoClock());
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
        Node node = requireNonNull(draft.topology().nodes().get(name));
        boolean seatsChanged = reports.changesSeats(report);
        reports.put(balancer.weigh(report));
        liveness.hear(name, now());
        disks.hear(node, report.getDisksList());
        disks.giveUpMissing(node, report.getDisksList());
        report.getAwaitedGroupsList().stream()
                .filter(group -> draft.group(group) != null)
                .forEach(group -> repairs.boost(group, now()));
        report.getRebuiltList().forEach(group -> Rebuilds.finish(draft, group));
        if (draft.isChanged() || seatsChanged || !node.getUp()) {
            planSoon();
        }
    }

    void hear(ChainReport report) {
        Draft draft = ledger.draft();
        Node node = draft.topology().nodes().get(report.getNode());
        if (node == null || node.getIncarnation() != report.getIncarnation()) {
            return;
        }
        liveness.hear(report, now());
        disks.hear(node, report.getDisksList());
        ClusterMap map = draft.topology();
        for (ChainEvent event : report.getEventsList()) {
            Group group = draft.group(event.getGroup());
            // Nodes repeat what still matters.
            if (group != null && !draft.isFull()) {
                draft.put(Chains.after(event, report, group, map));
            }
        }
        if (draft.isChanged() || report.getSuspectsCount() > 0) {
            planSoon();
        }
    }

    Requests requests() {
        return requests;
    }

    Balancer balancer() {
        return balancer;
    }

    Trust trust() {
        return trust;
    }

    /** See {@link Ledger#confirm}. */
    void confirm(Consumer<Outcome> callback) {
        ledger.confirm(callback);
    }

    ClusterStatus status(GetStatus request) {
        return statuses.answer(request, ledger.committed(), now());
    }

    /** Decides what the reports and the passing of time call for. Call it several times a second. */
    void plan() {
        long now = now();
        Draft draft = ledger.draft();
        reports.forgetDeparted(draft.topology());
        liveness.plan(draft, now);
        liveness.takeSuccessor(now).ifPresent(member -> Wishes.lead(draft, Seats.MANAGER, member));
        disks.plan(now);
        Founding.plan(draft, reports);
        Seating.plan(draft, reports);
        orders.plan(draft, reports, now);
        NewPools.planDefault(draft, Duration.ofNanos(now - startedAt));
        shedding.plan(draft, reports, now);
        drains.plan(draft, now);
        balancer.plan(draft, now);
        if (draft.isChanged() || !groupsAreSettled) {
            planGroups(draft, now);
        }
        if (!repairs.isSplitting() && balancer.level(draft, now)) {
            planGroups(draft, now);
        }
        if (draft.isChanged() || now - changedAt >= RENEWAL.toNanos()) {
            draft.renew();
            changedAt = now;
        }
        ledger.commit();
        trust.tick();
    }

    private void planGroups(Draft draft, long now) {
        repairs.plan(draft, now);
        disks.forgetUnused();
        groupsAreSettled = !draft.isChanged();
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

    private void tellNews() {
        news.tell(ledger.committed());
    }

    private long now() {
        return settings.nanoClock().getAsLong();
    }
}
