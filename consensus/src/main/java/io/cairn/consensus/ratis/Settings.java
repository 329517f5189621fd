package io.cairn.consensus.ratis;

import io.cairn.consensus.Transaction;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.LeaderElection;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.RaftServerConfigKeys.RetryCache;
import org.apache.ratis.server.RaftServerConfigKeys.Rpc;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** How Ratis is tuned, and why. */
final class Settings {
    /**
     * Six heartbeats or more. A follower may sleep through one time-out before it notices, so failover takes two. The
     * lease does not depend on it.
     */
    private static final TimeDuration ELECTION_MIN = millis(600);

    private static final TimeDuration ELECTION_MAX = millis(900);

    /** A full batch, with room for its headers. */
    private static final int ENTRY_BYTES = Transaction.MAX_BYTES + 1024;

    private Settings() {}

    /** The settings of one member, which may be the one that calls an election as soon as it starts. */
    static RaftProperties of(Path directory, boolean standsFirst) {
        RaftProperties properties = new RaftProperties();
        RaftServerConfigKeys.setStorageDir(properties, List.of(directory.toFile()));

        Rpc.setTimeoutMin(properties, ELECTION_MIN);
        Rpc.setTimeoutMax(properties, ELECTION_MAX);
        if (standsFirst) {
            // Where there is a leader already, the pre-vote fails and disturbs nobody.
            Rpc.setFirstElectionTimeoutMin(properties, millis(1));
            Rpc.setFirstElectionTimeoutMax(properties, millis(2));
        }
        // A leader that lost its majority may be the only one with a log long enough to win the next election.
        LeaderElection.setLeaderStepDownWaitTime(properties, ELECTION_MAX);
        // The lease makes a long pause safe, so it is no reason to shut down.
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(3650, TimeUnit.DAYS));

        // Recording the commit index would cost a second entry and sync for each commit.
        Log.setLogMetadataEnabled(properties, false);
        // The inbox already handles appends in turn, without these two extra thread hops.
        Log.setAppendEntriesComposeEnabled(properties, false);
        Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(4 << 20));
        Log.setPreallocatedSize(properties, SizeInBytes.valueOf(1 << 20));
        Log.setSegmentCacheNumMax(properties, 1);
        Log.setWriteBufferSize(properties, SizeInBytes.valueOf(ENTRY_BYTES + 8));
        Log.setForceSyncNum(properties, 1024);
        Log.setPurgeGap(properties, 1);
        Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf(ENTRY_BYTES));
        Log.Appender.setSnapshotChunkSizeMax(properties, SizeInBytes.valueOf(1 << 20));

        // No entry is ever submitted twice.
        RetryCache.setExpiryTime(properties, millis(10));
        return properties;
    }

    /**
     * Ends the haste of the first election, since its time-out also limits the wait for votes. Ratis reads these two
     * properties anew for each round.
     */
    static void takeTimeOverElections(RaftProperties properties) {
        Rpc.setFirstElectionTimeoutMax(properties, ELECTION_MAX);
        Rpc.setFirstElectionTimeoutMin(properties, ELECTION_MIN);
    }

    private static TimeDuration millis(long millis) {
        return TimeDuration.valueOf(millis, TimeUnit.MILLISECONDS);
    }
}
