package io.cairn.consensus.rpc;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LogAppender;

/** The members that this one is sending its log to. There are none unless it leads. */
public final class Followers {
    private static final long SILENCE_MILLIS = 1000;

    private final List<LogAppender> all = new CopyOnWriteArrayList<>();

    void add(LogAppender appender) {
        all.add(appender);
    }

    void remove(LogAppender appender) {
        all.remove(appender);
    }

    /** Whether the follower is among those furthest ahead, just enough of which make a majority with the leader. */
    boolean isInFastestMajority(LogAppender appender) {
        long own = appender.getFollower().getMatchIndex();
        int ahead = 0;
        boolean winsTie = true;
        for (LogAppender other : all) {
            long matched = other.getFollower().getMatchIndex();
            if (other.equals(appender)) {
                winsTie = false;
            } else if (matched > own || (winsTie && matched == own)) {
                ahead++;
            }
        }
        return ahead < (all.size() + 1) / 2;
    }

    /** Whether a majority has synced an entry in the appender's term. False while the members are changing. */
    boolean majorityHolds(LogAppender appender, long index) {
        RaftConfiguration members = appender.getServer().getRaftConf();
        Collection<RaftPeer> voters = members.getCurrentPeers();
        int holders = 0;
        for (RaftPeer voter : voters) {
            if (holds(voter, appender, index)) {
                holders++;
            }
        }
        return holders > voters.size() / 2 && members.getPreviousPeers().isEmpty();
    }

    private boolean holds(RaftPeer voter, LogAppender asker, long index) {
        if (voter.getId().equals(asker.getServer().getId())) {
            return asker.getRaftLog().getFlushIndex() >= index;
        }
        for (LogAppender other : all) {
            if (other.getLeaderState().equals(asker.getLeaderState())
                    && other.getFollowerId().equals(voter.getId())) {
                return other.getFollower().getMatchIndex() >= index;
            }
        }
        return false;
    }

    /** The answering voters that are furthest ahead, in that order, just enough for a majority. Or else none. */
    public List<FollowerInfo> majorityWithoutLeader(RaftConfiguration members) {
        int needed = members.getCurrentPeers().size() / 2 + 1;
        List<FollowerInfo> ahead = answering()
                .filter(follower -> members.getPeer(follower.getId()) != null)
                .sorted(Comparator.comparingLong(FollowerInfo::getMatchIndex).reversed())
                .limit(needed)
                .toList();
        return ahead.size() == needed ? ahead : List.of();
    }

    public boolean isAnswering(String member) {
        return answering().anyMatch(follower -> follower.getId().toString().equals(member));
    }

    /** The last index of the follower that is furthest behind, among those that answer. */
    public long slowestIndex() {
        return answering().mapToLong(FollowerInfo::getMatchIndex).min().orElse(Long.MAX_VALUE);
    }

    private Stream<FollowerInfo> answering() {
        return all.stream()
                .map(LogAppender::getFollower)
                .filter(follower -> follower.getLastRpcResponseTime().elapsedTimeMs() < SILENCE_MILLIS);
    }
}
