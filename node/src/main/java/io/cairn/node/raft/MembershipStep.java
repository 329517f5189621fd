package io.cairn.node.raft;

import static java.util.Comparator.comparing;

import io.cairn.consensus.Group;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.Seat;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Brings a group's Raft members one change nearer to its seats. Members are added before any is removed. */
final class MembershipStep {
    private MembershipStep() {}

    /** Starts the next change on the group's leader. Empty if none is needed. */
    static Optional<CompletableFuture<Void>> take(Group group, int id, String self, Roster roster) {
        Set<String> members = group.members();
        List<Node> staying = Seats.holders(roster.getNodesList(), id).stream()
                .filter(node -> !Seats.isIn(Seat.State.LEAVING, node, id))
                .toList();
        List<String> wanted = staying.stream().map(Node::getName).toList();
        for (String name : wanted) {
            if (!members.contains(name)) {
                return Optional.of(group.addMember(name));
            }
        }
        if (!wanted.contains(self)) {
            Node successor = Collections.max(staying, comparing(Node::getUp));
            return Optional.of(group.transferLeadership(successor.getName()));
        }
        return members.stream().filter(name -> !wanted.contains(name)).findAny().map(group::removeMember);
    }
}
