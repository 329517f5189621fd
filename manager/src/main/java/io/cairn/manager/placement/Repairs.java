package io.cairn.manager.placement;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import io.cairn.manager.chain.Chains;
import io.cairn.manager.chain.GroupHealth;
import io.cairn.manager.map.Draft;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.map.Pools;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Moves every group toward its wanted disks. Each disk takes in only a few copies at a time, and those places go first
 * to groups with the fewest copies, and among those to the ones that a client waits for.
 */
public final class Repairs {
    private static final int COPIES_PER_DISK = 4;
    private static final Duration BOOST = Duration.ofSeconds(30);

    private record Turn(Group group, long copies, boolean isAwaited, boolean relieves) {}

    private final Resting resting = new Resting();
    private final Splits splits = new Splits();
    private final Map<Long, Long> awaitedAt = new HashMap<>();
    private final Predicate<String> isBusy;
    private boolean isSplitting;

    /** Copies keep away from busy nodes, and moves that relieve those go before others. */
    public Repairs(Predicate<String> isBusy) {
        this.isBusy = isBusy;
    }

    /** Notes that a client waits for a group, which must exist. */
    public void boost(long group, long now) {
        awaitedAt.put(group, now);
    }

    /** Whether the last pass split groups, or left some that wait their turn. */
    public boolean isSplitting() {
        return isSplitting;
    }

    /** One pass, which splits a group or starts a copy of it at most once. Repeat it until it changes nothing. */
    public void plan(Draft draft, long now) {
        awaitedAt.values().removeIf(at -> now - at > BOOST.toNanos());
        Topology topology = resting.follow(draft.topology());
        // Members that have failed must be out of the chains before copies can be counted.
        WantedDisks wanted = new WantedDisks(draft, topology, isBusy);
        List<Group> unsettled = resting.others(draft.map());
        for (Group group : unsettled) {
            if (draft.isFull()) {
                return;
            }
            Homes homes = wanted.isSpent() ? new Homes(group, draft, topology) : wanted.complete(group);
            Group next = Chains.next(homes.toGroup(), topology.map(), homes.wanted(), _ -> false);
            draft.put(next);
            if (next.equals(group) && !wanted.isSpent() && homes.areFinal() && !awaitsCopy(group, topology)) {
                resting.add(group);
            }
        }
        Rebuilds.plan(draft, group -> new Homes(group, draft, topology).wanted());
        isSplitting = splits.plan(draft);
        startCopies(
                draft,
                topology,
                unsettled.stream()
                        .flatMap(group -> inPlaceOf(group.getId(), draft))
                        .toList());
    }

    /** The group as it is now, or its halves. */
    private static Stream<Group> inPlaceOf(long id, Draft draft) {
        Group group = draft.group(id);
        return group != null
                ? Stream.of(group)
                : GroupId.decode(id).halves().stream().map(half -> requireNonNull(draft.group(half.encode())));
    }

    private void startCopies(Draft draft, Topology topology, List<Group> unsettled) {
        Places places = new Places(unsettled);
        unsettled.stream()
                .filter(group -> awaitsCopy(group, topology))
                .map(group ->
                        new Turn(group, copiesInSight(group), isAwaited(group), relievesBusyNode(group, topology)))
                .sorted(comparingLong(Turn::copies)
                        .thenComparing(turn -> !turn.isAwaited())
                        .thenComparing(turn -> !turn.relieves()))
                .takeWhile(_ -> !draft.isFull())
                .forEach(turn -> draft.put(Chains.next(
                        turn.group(),
                        topology.map(),
                        new Homes(turn.group(), draft, topology).wanted(),
                        disk -> places.claim(turn.group().getId(), disk, turn.copies() < 2))));
    }

    private static boolean awaitsCopy(Group group, Topology topology) {
        return group.getMembersList().stream()
                .anyMatch(member -> member.getState() != Member.State.SERVING
                        && topology.map().isUp(member.getDisk()));
    }

    private boolean relievesBusyNode(Group group, Topology topology) {
        return group.getReaders() > 0
                || group.getGuestsList().stream()
                        .map(topology::site)
                        .anyMatch(site -> site != null && isBusy.test(site.node()));
    }

    private boolean isAwaited(Group group) {
        return awaitedAt.containsKey(group.getId()) && !GroupHealth.isWritable(group);
    }

    /** Those that serve, and those being made. A shard is only ever copied to move it, so it comes after every repair. */
    private static long copiesInSight(Group group) {
        return CodedGroup.holdsShards(group)
                ? Pools.MAX_REPLICAS
                : group.getMembersList().stream()
                        .filter(member -> member.getState() != Member.State.OFFLINE)
                        .count();
    }

    /** The room for further copies, during one pass. */
    private static final class Places {
        private final Map<Long, Integer> takenByDisk = new HashMap<>();
        private final Set<Long> started = new HashSet<>();
        private boolean urgentWaits;

        Places(List<Group> groups) {
            groups.stream()
                    .flatMap(group -> group.getMembersList().stream())
                    .filter(member -> member.getState() == Member.State.SYNCING)
                    .forEach(member -> takenByDisk.merge(member.getDisk(), 1, Integer::sum));
        }

        /** While an urgent copy waits no other starts, even on an idle disk, as it would share the same sources. */
        boolean claim(long group, long disk, boolean urgent) {
            if (started.contains(group) || (urgentWaits && !urgent)) {
                return false;
            }
            if (takenByDisk.getOrDefault(disk, 0) >= COPIES_PER_DISK) {
                urgentWaits |= urgent;
                return false;
            }
            takenByDisk.merge(disk, 1, Integer::sum);
            return started.add(group);
        }
    }
}
