package io.cairn.consensus.rpc;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.ratis.server.leader.FollowerInfo;

/** The members that this one is sending its log to. There are none unless it leads. */
public final class Followers {
    private static final long SILENCE_MILLIS = 1000;

    private final List<FollowerInfo> all = new CopyOnWriteArrayList<>();

    void add(FollowerInfo follower) {
        all.add(follower);
    }

    void remove(FollowerInfo follower) {
        all.remove(follower);
    }

    /** Whether the follower is among those furthest ahead, just enough of which make a majority with the leader. */
    boolean isInFastestMajority(FollowerInfo follower) {
        long own = follower.getMatchIndex();
        int ahead = 0;
        boolean winsTie = true;
        for (FollowerInfo other : all) {
            if (other.equals(follower)) {
                winsTie = false;
            } else if (other.getMatchIndex() > own || (winsTie && other.getMatchIndex() == own)) {
                ahead++;
            }
        }
        return ahead < (all.size() + 1) / 2;
    }

    public boolean isAnswering(String member) {
        return all.stream().anyMatch(follower -> follower.getId().toString().equals(member) && isAnswering(follower));
    }

    /** The last index of the follower that is furthest behind, among those that answer. */
    public long slowestIndex() {
        return all.stream()
                .filter(Followers::isAnswering)
                .mapToLong(FollowerInfo::getMatchIndex)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    private static boolean isAnswering(FollowerInfo follower) {
        return follower.getLastRpcResponseTime().elapsedTimeMs() < SILENCE_MILLIS;
    }
}
