package io.cairn.manager.member;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Node;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Notices when the manager's leader is about to find most of its own members down. It can commit that only if they
 * answer it, and then the fault is its own: nobody can call it. Times are monotonic nanoseconds.
 */
final class SelfDoubt {
    /** A new leader has heard all that can reach it by then. */
    private static final Duration BEFORE_GIVING_WAY = Duration.ofSeconds(1);

    /** If no other member has taken over by then, this one's view is the best that there is. */
    private static final Duration LONGEST = Duration.ofSeconds(10);

    private record Spell(long began, String successor) {}

    private final String leader;
    private @Nullable Spell spell;
    private boolean successorTaken;

    SelfDoubt(String leader) {
        this.leader = leader;
    }

    /** Whether to leave all nodes as they are for now. */
    boolean holdsBack(ClusterMap map, Predicate<Node> seemsUp, long now) {
        List<Node> members = Seats.holders(map.nodes().values(), Seats.MANAGER);
        Optional<String> failing = members.stream()
                .filter(node -> node.getUp() && !seemsUp.test(node))
                .map(Node::getName)
                .filter(name -> !name.equals(leader))
                .findFirst();
        if (failing.isEmpty() || 2 * members.stream().filter(seemsUp).count() > members.size()) {
            spell = null;
            successorTaken = false;
            return false;
        }
        spell = new Spell(spell == null ? now : spell.began(), failing.get());
        return now - spell.began() < LONGEST.toNanos();
    }

    /** Once in each spell, so that a wish which has run out is not made again without end. */
    Optional<String> takeSuccessor(long now) {
        if (spell == null || successorTaken || now - spell.began() < BEFORE_GIVING_WAY.toNanos()) {
            return Optional.empty();
        }
        successorTaken = true;
        return Optional.of(spell.successor());
    }
}
