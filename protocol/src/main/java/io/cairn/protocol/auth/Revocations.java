package io.cairn.protocol.auth;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Range;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Which credentials a node turns away. It starts in doubt, and then admits none that could have been revoked. */
public final class Revocations {
    private final Runnable onRevoked;
    /** The end of each range of numbers, by its start. */
    private volatile NavigableMap<Long, Long> revoked = new TreeMap<>();

    private volatile boolean inDoubt = true;

    /** The callback runs after each {@link #update}. */
    public Revocations(Runnable onRevoked) {
        this.onRevoked = onRevoked;
    }

    /** Takes all the numbers that are known to be revoked, as ranges that do not overlap. */
    public void update(List<Range> numbers) {
        NavigableMap<Long, Long> ends = new TreeMap<>();
        numbers.forEach(range -> ends.put(range.getStart(), range.getEnd()));
        revoked = ends;
        onRevoked.run();
    }

    /** Says that the node has caught up with what was revoked while it was not running. */
    public void caughtUp() {
        inDoubt = false;
    }

    /** Returns if the holder of this identity may be served. */
    public void check(Identity identity) throws CairnException {
        long number = identity.getCredential();
        if (number == 0) {
            return;
        }
        // Read first, so that the numbers are at least as new as the end of the doubt.
        boolean doubtful = inDoubt;
        Map.Entry<Long, Long> range = revoked.floorEntry(number);
        if (range != null && number < range.getValue()) {
            throw refusalOf(identity.getName());
        }
        if (doubtful) {
            throw new CairnException(
                    ErrorCode.UNAVAILABLE,
                    "it has reached no majority of the manager's nodes since it started, so it cannot tell which"
                            + " credentials are revoked. If this lasts, start the nodes that are down");
        }
    }

    private static CairnException refusalOf(String user) {
        return new CairnException(
                ErrorCode.UNAUTHENTICATED,
                "this credential of " + user + " has been revoked. Ask an administrator for a new one.");
    }
}
