package io.cairn.manager;

import io.cairn.manager.chain.Chains;
import io.cairn.manager.drain.Drains;
import io.cairn.manager.map.Draft;
import io.cairn.manager.map.Ledger;
import io.cairn.manager.member.Reports;
import io.cairn.manager.placement.NewPools;
import io.cairn.manager.shard.ShardRequests;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.DrainNodes;
import io.cairn.protocol.wire.DrainProgress;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.ProvidePool;
import io.cairn.protocol.wire.Shard;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The changes to the map that are asked for. Each starts its commit, which must be confirmed before anybody is told. */
final class Requests {
    private final Ledger ledger;
    private final Reports reports;
    private final Drains drains;
    private final Runnable plan;

    /** {@code plan} brings the rest of the draft in line, and commits it. */
    Requests(Ledger ledger, Reports reports, Drains drains, Runnable plan) {
        this.ledger = ledger;
        this.reports = reports;
        this.drains = drains;
        this.plan = plan;
    }

    /** Starts again, empty, those of the groups that are lost, and returns them. */
    List<Long> abandon(List<Long> groups) {
        Draft draft = ledger.draft();
        ClusterMap map = draft.map();
        Set<Long> asked = Set.copyOf(groups);
        List<Group> lost = map.groups().values().stream()
                .filter(group -> asked.contains(group.getId()) && map.isLost(group))
                .toList();
        lost.forEach(group -> draft.put(Chains.acceptLoss(group, map)));
        return committing(lost.stream().map(Group::getId).toList());
    }

    Pool providePool(ProvidePool request) throws CairnException {
        return committing(NewPools.provide(ledger.draft(), request));
    }

    /** Empty while the shard is being founded. */
    Optional<Shard> provideShard(int id) throws CairnException {
        return committing(ShardRequests.provide(ledger.draft(), reports, id));
    }

    Shard setShardMembers(int members) throws CairnException {
        return committing(ShardRequests.setMembers(ledger.draft(), members));
    }

    void drain(DrainNodes request) throws CairnException {
        drains.change(ledger.draft(), request);
        plan.run();
    }

    DrainProgress progressOf(DrainNodes request) {
        return drains.progress(request, ledger.committed());
    }

    /** Returns whether deletion was suspended. */
    boolean resumeDeletion() {
        Draft draft = ledger.draft();
        List<Shard> restored = draft.map().shards().values().stream()
                .filter(Shard::getKeepsGarbage)
                .toList();
        restored.forEach(
                shard -> draft.put(shard.toBuilder().clearKeepsGarbage().build()));
        return committing(!restored.isEmpty());
    }

    private <T> T committing(T answer) {
        plan.run();
        return answer;
    }
}
