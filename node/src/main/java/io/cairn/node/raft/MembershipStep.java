package io.cairn.node.raft;

import static java.util.Comparator.comparing;

import io.cairn.consensus.Group;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.Seat;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Brings a group's Raft members one change nearer to its seats. Members are added before any is removed. */
final class MembershipStep {
    /** A hand-over that fails ends the term all the same, so a leader that is down stops trying at some point. */
    private static final int MOST_TERMS_WHILE_DOWN = 3;

    private final int id;
    private final String self;

    /** The term in which this member first saw that another is preferred, or 0 if none is. */
    private long wishSeenIn;

    private final Set<Long> termsWhileDown = new HashSet<>();
    private int offers;

    MembershipStep(int id, String self) {
        this.id = id;
        this.self = self;
    }

    /** Starts the next change on the group's leader, which may be to hand over. Empty if none is needed. */
    Optional<CompletableFuture<Void>> take(Group group, long term, Roster roster, boolean resigns) {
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
        Optional<Node> successor = staying.stream()
                .filter(node -> !node.getName().equals(self))
                .max(comparing((Node node) -> node.getUp() && !node.getStopping())
                        .thenComparing(node -> !node.getDraining()));
        if (successor.isPresent() && (resigns || !wanted.contains(self))) {
            return Optional.of(group.transferLeadership(successor.get().getName()));
        }
        return members.stream()
                .filter(name -> !wanted.contains(name))
                .findAny()
                .map(group::removeMember)
                .or(() -> giveWayIfDown(group, term, staying))
                .or(() -> followWish(group, term, staying));
    }

    /**
     * Raft keeps a leader whose own calls get through, even if the other shards cannot call it. The members are offered
     * the lead in turn, since one that does not answer is refused at once.
     */
    private Optional<CompletableFuture<Void>> giveWayIfDown(Group group, long term, List<Node> staying) {
        List<String> up = staying.stream()
                .filter(node -> node.getUp() && !node.getStopping())
                .map(Node::getName)
                .toList();
        if (id == Seats.MANAGER || up.isEmpty() || up.contains(self)) {
            termsWhileDown.clear();
            return Optional.empty();
        }
        if (termsWhileDown.size() < MOST_TERMS_WHILE_DOWN) {
            termsWhileDown.add(term);
        }
        return termsWhileDown.contains(term)
                ? Optional.of(group.transferLeadership(up.get(Math.floorMod(offers++, up.size()))))
                : Optional.empty();
    }

    /**
     * A hand-over that fails ends the term all the same. If each new term tried again, a member that is too far behind to
     * be elected would keep the group without a leader, and the manager from ever withdrawing the wish.
     */
    private Optional<CompletableFuture<Void>> followWish(Group group, long term, List<Node> staying) {
        Optional<Node> preferred = staying.stream()
                .filter(node -> !node.getName().equals(self) && isPreferred(node))
                .findAny();
        if (preferred.isEmpty()) {
            wishSeenIn = 0;
        } else if (wishSeenIn == 0) {
            wishSeenIn = term;
        }
        return preferred.filter(_ -> wishSeenIn == term).map(node -> group.transferLeadership(node.getName()));
    }

    private boolean isPreferred(Node node) {
        return node.getUp()
                && !node.getStopping()
                && Seats.of(node, id).filter(Seat::getPreferred).isPresent();
    }
}
