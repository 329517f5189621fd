package io.cairn.manager.member;

import io.cairn.manager.chain.Suspicions;
import io.cairn.manager.map.Draft;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.Node;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Decides which nodes are up, from the leader's own ears and its nodes' complaints, and which have been away for so
 * long that they are out. Times are monotonic nanoseconds.
 *
 * <p>Silence counts only from when the leader began to listen, so a new one, or one that was frozen, declares nobody
 * dead by itself. Complaints count at once, so a node that died with the last leader does not gain by that.
 */
public final class Liveness {
    private static final Duration SILENCE = Duration.ofSeconds(3);
    /** A longer gap between two looks means that the leader itself stood still. */
    private static final Duration STALL = Duration.ofSeconds(1);

    private final Suspicions suspicions = new Suspicions();
    private final Map<String, Long> heardAt = new HashMap<>();
    private final Map<String, Long> downSince = new HashMap<>();
    private final Duration gracePeriod;
    private final SelfDoubt doubt;
    private long listeningSince;
    private long lookedAt;

    public Liveness(String leader, Duration gracePeriod, long now) {
        this.doubt = new SelfDoubt(leader);
        this.gracePeriod = gracePeriod;
        this.listeningSince = now;
        this.lookedAt = now;
    }

    /** Notes a sign of life from the node's registered incarnation. */
    public void hear(String node, long now) {
        heardAt.put(node, now);
    }

    public void hear(ChainReport report, long now) {
        hear(report.getNode(), now);
        suspicions.hear(report, now);
    }

    /** Whether a node that is down goes on reporting, as one does that only lacks a link to its peers. */
    public boolean reportsWhileDown(String node, long now) {
        Long since = downSince.get(node);
        return since != null && isHeard(node, now) && heardAt.getOrDefault(node, since) - since > 0;
    }

    /** Completes "a node is down: ", for one that has just been found so. */
    public String whyDown(String node, long now) {
        return isHeard(node, now)
                ? "other nodes get no answer from it"
                : "the manager has not heard from it for " + SILENCE.toSeconds() + " s";
    }

    /** Whether the node has reported lately. */
    public boolean isHeard(String node, long now) {
        Long at = heardAt.get(node);
        return at != null && now - at < SILENCE.toNanos();
    }

    /** Gives once the member to hand over to, if it seems that the nodes cannot call this leader. */
    public Optional<String> takeSuccessor(long now) {
        return doubt.takeSuccessor(now);
    }

    public void plan(Draft draft, long now) {
        if (now - lookedAt > STALL.toNanos()) {
            listeningSince = now;
        }
        lookedAt = now;
        boolean tooEarlyToTell = now - listeningSince < SILENCE.toNanos();
        ClusterMap map = draft.topology();
        heardAt.keySet().retainAll(map.nodes().keySet());
        downSince.keySet().retainAll(map.nodes().keySet());
        Set<String> shunned = suspicions.shunned(map, now);
        Predicate<Node> seemsUp = node ->
                !shunned.contains(node.getName()) && (isHeard(node.getName(), now) || (tooEarlyToTell && node.getUp()));
        if (doubt.holdsBack(map, seemsUp, now)) {
            return;
        }
        for (Node node : map.nodes().values()) {
            String name = node.getName();
            if (seemsUp.test(node)) {
                downSince.remove(name);
                draft.put(node.toBuilder().setUp(true).setOut(false).build());
            } else {
                boolean overdue = now - downSince.computeIfAbsent(name, _ -> now) >= gracePeriod.toNanos();
                draft.put(node.toBuilder()
                        .setUp(false)
                        .setOut(node.getOut() || overdue)
                        .build());
            }
        }
    }
}
