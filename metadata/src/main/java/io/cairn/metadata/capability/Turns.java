package io.cairn.metadata.capability;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Whose recalls are under way on each inode. Others gain nothing there meanwhile, or clients that take back what they
 * have just given up could starve the request. A turn outlasts a {@code WAITING} and its retry.
 */
final class Turns {
    record Turn(long actor, Need need, long end) {
        boolean isOf(long otherActor, Need otherNeed) {
            return actor == otherActor && need == otherNeed;
        }
    }

    private final Patience clock;
    private final Map<Long, Turn> turns = new HashMap<>();

    Turns(Patience clock) {
        this.clock = clock;
    }

    @Nullable
    Turn on(long inode) {
        Turn turn = turns.isEmpty() ? null : turns.get(inode);
        return turn == null || isOver(turn) ? null : turn;
    }

    /** Begins or prolongs a turn, unless it is another's. */
    void take(long inode, long actor, Need need) {
        Turn turn = on(inode);
        if (turn == null || turn.isOf(actor, need)) {
            turns.put(inode, new Turn(actor, need, clock.now() + Contention.WINDOW));
        }
    }

    void end(long inode) {
        turns.remove(inode);
    }

    void expire() {
        turns.values().removeIf(this::isOver);
    }

    private boolean isOver(Turn turn) {
        return clock.now() - turn.end() >= 0;
    }
}
