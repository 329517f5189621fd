package io.cairn.consensus.rpc;

import org.apache.ratis.client.impl.ClientProtoUtils;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.RaftLogIOException;

/**
 * Builds the requests that carry the log to one follower in one term. Ratis's own describe every member each time, and
 * can tell a follower that its first entry is committed before checking that it is the leader's.
 */
final class AppendRequests {
    /** Fewer than the follower's log queues, so that appending never blocks its event loop. */
    static final int MOST_ENTRIES = 1024;

    /** A request is longer only if it has a single entry. */
    private static final int MOST_BYTES = 2 << 20;

    private final RaftRpcRequestProto header;
    private final long term;

    AppendRequests(RaftServer.Division leader, FollowerInfo follower) {
        this.header = ClientProtoUtils.toRaftRpcRequestProtoBuilder(leader.getMemberId(), follower.getId())
                .build();
        this.term = leader.getInfo().getCurrentTerm();
    }

    AppendEntriesRequestProto next(LogAppender appender, int mostEntries, long commitIndex) throws RaftLogIOException {
        RaftLog log = appender.getRaftLog();
        long first = appender.getFollower().getNextIndex();
        TermIndex previous = appender.getPrevious(first);
        AppendEntriesRequestProto.Builder request = AppendEntriesRequestProto.newBuilder()
                .setServerRequest(header)
                .setLeaderTerm(term)
                .setLeaderCommit(RaftLog.INVALID_LOG_INDEX)
                .setInitializing(appender.getLeaderState().isFollowerBootstrapping(appender.getFollower()));
        if (previous != null) {
            request.setPreviousLog(previous.toProto());
        }
        if (previous != null || first == RaftLog.LEAST_VALID_LOG_INDEX) {
            addEntries(request, log, first, Math.min(log.getNextIndex(), first + mostEntries));
            request.setLeaderCommit(Math.min(commitIndex, first + request.getEntriesCount() - 1));
        }
        // Checked last: once the term has ended, the log may be another leader's.
        if (!isCurrent(appender)) {
            throw new RaftLogIOException("term " + term + " has ended");
        }
        return request.build();
    }

    long term() {
        return term;
    }

    boolean isCurrent(LogAppender appender) {
        return appender.isRunning() && appender.getServer().getInfo().getCurrentTerm() == term;
    }

    private static void addEntries(AppendEntriesRequestProto.Builder request, RaftLog log, long first, long end)
            throws RaftLogIOException {
        int bytes = 0;
        for (long index = first; index < end; index++) {
            LogEntryProto entry = log.get(index);
            if (entry == null || (index > first && bytes + entry.getSerializedSize() > MOST_BYTES)) {
                return;
            }
            bytes += entry.getSerializedSize();
            request.addEntries(entry);
        }
    }
}
