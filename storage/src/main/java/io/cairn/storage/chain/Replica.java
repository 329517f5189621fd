package io.cairn.storage.chain;

import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.map.Restores;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Follows one group through the maps, and gives this disk the part that each assigns to it. */
final class Replica {
    final Popularity popularity;

    private final Host host;
    private final Copy copy;
    /** For the members of chains that this disk has left, when their leases from this node are over. */
    private final Map<Long, Long> leaseEnds = new HashMap<>();

    private @Nullable Term term;
    private Duty duty = Duty.REST;
    private Part part = Part.NONE;
    private boolean gone;

    private enum Duty {
        SERVE,
        SYNC,
        REST,
        REMOVE
    }

    Replica(Host host, long group) {
        this.popularity = new Popularity(group);
        this.host = host;
        this.copy = new Copy(host, group);
    }

    GroupId id() {
        return copy.id;
    }

    Part part() {
        return part;
    }

    /** Whether the disk holds nothing of the group, and is not to. */
    boolean isGone() {
        return gone;
    }

    /** Takes the copy's own group, or else the one that it is a part of. */
    void update(Group group) {
        Duty due = group.getId() == copy.group ? dutyIn(group) : dutyAsPartOf(group);
        if (term == null || due != duty || (term.version() != group.getVersion() && due != Duty.REMOVE)) {
            stop();
            leaseEnds.keySet().retainAll(group.getActiveDisksList());
            term = new Term(host, copy, group);
            duty = due;
            gone = false;
            part = begin(term);
        }
        if (group.getActiveVersion() == group.getVersion()) {
            part.activate();
        }
    }

    /** Ends this replica, and gives those of the group's halves, which have no part yet. */
    List<Replica> split() {
        stop();
        Split.apply(host, copy);
        List<Replica> halves = copy.id.halves().stream()
                .map(half -> new Replica(host, half.encode()))
                .toList();
        halves.forEach(half -> half.leaseEnds.putAll(leaseEnds));
        return halves;
    }

    void tick() {
        part.tick();
        // Spares a member that is left alone the doubt about its last mutations.
        if (host.every(Timing.DISK_TICKS_PER_SECOND) && copy.hasUnsavedCommitted()) {
            copy.save(() -> {});
        }
    }

    void stop() {
        if (term == null) {
            return;
        }
        term.end();
        part.stop();
        part = Part.NONE;
        for (long disk : term.others()) {
            Node node = host.map.nodeOf(disk);
            leaseEnds.put(
                    disk,
                    node == null
                            ? host.self.now() + Timing.LEASE_WAIT
                            : host.self.leases.endOfGrantsTo(node.getName()));
        }
    }

    /** A restore that went without this disk may not know of a split. The part goes once its whole goes on without it. */
    private Duty dutyAsPartOf(Group whole) {
        boolean restored = Restores.before(whole.getVersion()) > Restores.before(copy.adoptedVersion);
        return restored && dutyIn(whole) != Duty.REST ? Duty.REMOVE : Duty.REST;
    }

    private Duty dutyIn(Group group) {
        if (group.getVersion() < copy.adoptedVersion) {
            // The manager has gone back in time, and would have versions used twice.
            return Duty.REST;
        }
        for (Member member : group.getMembersList()) {
            if (member.getDisk() == host.id) {
                if (member.getState() == Member.State.OFFLINE || member.getIncarnation() != host.self.incarnation) {
                    return Duty.REST;
                }
                return member.getState() == Member.State.SERVING ? Duty.SERVE : Duty.SYNC;
            }
        }
        // Only a copy that a later chain has replaced is removed, whatever else a map may say.
        return group.getActiveVersion() > copy.adoptedVersion ? Duty.REMOVE : Duty.REST;
    }

    private Part begin(Term next) {
        return switch (duty) {
            case SERVE -> Serving.begin(next, leaseEnds);
            case SYNC -> Resync.begin(next);
            case REST -> Part.NONE;
            case REMOVE -> {
                Removal.begin(next, () -> gone = true);
                yield Part.NONE;
            }
        };
    }
}
