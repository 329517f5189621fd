package io.cairn.manager.chain;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.Roles;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Member.State;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Role;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Decides which of a group's disks serve, sync or are offline, and when that takes a new chain version. */
final class Lineup {
    private final Group group;
    private final ClusterMap map;
    private final int replicas;

    Lineup(Group group, ClusterMap map) {
        this.group = group;
        this.map = map;
        this.replicas = GroupHealth.replicas(group, map);
    }

    static List<Member> chain(Group group) {
        return group.getMembersList().stream()
                .filter(member -> member.getState() == State.SERVING)
                .toList();
    }

    static @Nullable Member member(Group group, long disk) {
        for (Member member : group.getMembersList()) {
            if (member.getDisk() == disk) {
                return member;
            }
        }
        return null;
    }

    Group next(List<Long> wanted, LongPredicate mayCopy) {
        Set<Long> disks = new LinkedHashSet<>(wanted);
        group.getMembersList().forEach(member -> disks.add(member.getDisk()));
        List<Long> chain = isBlank()
                ? wanted.stream().filter(map::isUp).toList()
                : withoutSurplus(disks.stream().filter(this::canServe).toList(), wanted);
        List<Member> members = new ArrayList<>();
        chain.forEach(disk -> members.add(member(disk, State.SERVING)));
        boolean hasSource = chain.stream().anyMatch(this::isTrusted);
        for (long disk : disks) {
            if (chain.contains(disk) || !(wanted.contains(disk) || isTrusted(disk))) {
                continue;
            }
            boolean syncs = hasSource
                    && map.isUp(disk)
                    && !isTrusted(disk)
                    && (plays(disk, State.SYNCING) || mayCopy.test(disk));
            members.add(member(disk, syncs ? State.SYNCING : State.OFFLINE));
        }
        return withMembers(members);
    }

    /** The group with one member's state changed. */
    Group with(long disk, State state) {
        return withMembers(group.getMembersList().stream()
                .map(member -> member.getDisk() == disk ? inState(member, state) : member)
                .toList());
    }

    private Group withMembers(List<Member> proposed) {
        List<Member> chain = proposed.stream()
                .filter(member -> member.getState() == State.SERVING)
                .toList();
        int needed = hasSeveralStorageNodes() ? Math.min(2, replicas) : 1;
        boolean viable = isBlank() ? chain.size() >= needed : chain.stream().anyMatch(m -> isTrusted(m.getDisk()));
        Group.Builder next = group.toBuilder().clearMembers();
        if (viable) {
            next.addAllMembers(chain);
            proposed.stream().filter(member -> !chain.contains(member)).forEach(next::addMembers);
        } else {
            proposed.forEach(member -> next.addMembers(inState(member, State.OFFLINE)));
        }
        next.clearGuests()
                .addAllGuests(group.getGuestsList().stream()
                        .filter(guest -> proposed.stream().anyMatch(member -> member.getDisk() == guest))
                        .toList());
        boolean readOnly = viable && chain.size() < needed;
        // A chain that has become long enough, because the rule changed, also needs a version that can be active.
        if (!(viable ? chain : List.of()).equals(chain(group)) || (group.getReadOnly() && !readOnly)) {
            next.setVersion(group.getVersion() + 1).setReadOnly(readOnly);
            if (readOnly
                    && !group.getLoneReadersList().contains(chain.getFirst().getDisk())) {
                next.addLoneReaders(chain.getFirst().getDisk());
            }
        }
        return next.build();
    }

    private boolean hasSeveralStorageNodes() {
        return map.nodes().values().stream()
                        .filter(node -> Roles.has(node, Role.STORAGE))
                        .limit(2)
                        .count()
                == 2;
    }

    /** Only whole copies count, so a replica is added before one is dropped: on another node, and in another rack. */
    private List<Long> withoutSurplus(List<Long> candidates, List<Long> wanted) {
        List<Long> kept = new ArrayList<>(candidates);
        List<Long> copies =
                new ArrayList<>(candidates.stream().filter(this::isTrusted).toList());
        while (copies.size() > replicas) {
            Long surplus = copies.stream()
                    .filter(disk -> !wanted.contains(disk) && !upholdsRacks(disk, copies, wanted))
                    .max(Comparator.<Long>comparingLong(disk -> sharing(Node::getName, disk, copies))
                            .thenComparingLong(disk -> sharing(Node::getRack, disk, copies))
                            .thenComparing(Comparator.reverseOrder()))
                    .orElse(null);
            if (surplus == null) {
                break;
            }
            copies.remove(surplus);
            kept.remove(surplus);
        }
        return kept;
    }

    /** Whether the other copies would be in too few racks, until more of the wanted disks have one. */
    private boolean upholdsRacks(long disk, List<Long> copies, List<Long> wanted) {
        return sharing(Node::getRack, disk, copies) == 1 && racksOf(copies) <= Math.min(replicas, racksOf(wanted));
    }

    /** How many of the disks have the same node, or the same rack, as this one. */
    private long sharing(Function<Node, String> place, long disk, List<Long> disks) {
        return Collections.frequency(placesOf(disks, place), place.apply(nodeOf(disk)));
    }

    private long racksOf(List<Long> disks) {
        return placesOf(disks, Node::getRack).stream().distinct().count();
    }

    private List<String> placesOf(List<Long> disks, Function<Node, String> place) {
        return disks.stream().map(this::nodeOf).map(place).toList();
    }

    private Node nodeOf(long disk) {
        return Objects.requireNonNullElse(map.nodeOf(disk), Node.getDefaultInstance());
    }

    /** Whether nothing was ever written, so that any disk will do. */
    private boolean isBlank() {
        return group.getActiveVersion() == 0;
    }

    private boolean canServe(long disk) {
        return map.isUp(disk) && (isTrusted(disk) || plays(disk, State.SERVING));
    }

    private boolean isTrusted(long disk) {
        return group.getActiveDisksList().contains(disk);
    }

    /** Whether the disk already has this state, and its node has not restarted since. */
    private boolean plays(long disk, State state) {
        return member(disk, state).equals(member(group, disk));
    }

    private Member member(long disk, State state) {
        long incarnation = nodeOf(disk).getIncarnation();
        return inState(
                Member.newBuilder().setDisk(disk).setIncarnation(incarnation).build(), state);
    }

    private static Member inState(Member member, State state) {
        Member.Builder changed = member.toBuilder().setState(state);
        return (state == State.OFFLINE ? changed.clearIncarnation() : changed).build();
    }
}
