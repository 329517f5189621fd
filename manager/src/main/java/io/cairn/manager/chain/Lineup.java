package io.cairn.manager.chain;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Member.State;
import io.cairn.protocol.wire.Node;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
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
        int pool = GroupId.decode(group.getId()).pool();
        this.replicas = Objects.requireNonNull(map.pools().get(pool)).getReplicas();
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
        int needed = map.nodes().size() == 1 ? 1 : Math.min(2, replicas);
        boolean viable = isBlank() ? chain.size() >= needed : chain.stream().anyMatch(m -> isTrusted(m.getDisk()));
        Group.Builder next = group.toBuilder().clearMembers();
        if (viable) {
            next.addAllMembers(chain);
            proposed.stream().filter(member -> !chain.contains(member)).forEach(next::addMembers);
        } else {
            proposed.forEach(member -> next.addMembers(inState(member, State.OFFLINE)));
        }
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

    /** Only whole copies count, so a replica is added before one is dropped. */
    private List<Long> withoutSurplus(List<Long> candidates, List<Long> wanted) {
        long surplus = candidates.stream().filter(this::isTrusted).count() - replicas;
        List<Long> kept = new ArrayList<>(candidates);
        for (long disk : candidates.stream().sorted().toList()) {
            if (surplus > 0 && isTrusted(disk) && !wanted.contains(disk)) {
                kept.remove(Long.valueOf(disk));
                surplus--;
            }
        }
        return kept;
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
        Node node = map.nodeOf(disk);
        long incarnation = node == null ? 0 : node.getIncarnation();
        return inState(
                Member.newBuilder().setDisk(disk).setIncarnation(incarnation).build(), state);
    }

    private static Member inState(Member member, State state) {
        Member.Builder changed = member.toBuilder().setState(state);
        return (state == State.OFFLINE ? changed.clearIncarnation() : changed).build();
    }
}
