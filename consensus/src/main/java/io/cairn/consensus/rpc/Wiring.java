package io.cairn.consensus.rpc;

import io.cairn.consensus.Transport;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;

/** Makes one group's Ratis server send through the transport. */
public final class Wiring implements ServerFactory {
    private final Outbox outbox;
    private final Followers followers;
    private final LocalMember member;

    public Wiring(int group, Transport transport, LocalMember member, Followers followers) {
        this.outbox = new Outbox(group, transport, member);
        this.followers = followers;
        this.member = member;
    }

    /** Names this wiring in a server's properties, and returns the parameters that carry it. */
    public Parameters configure(RaftProperties properties) {
        RaftConfigKeys.Rpc.setType(properties, getRpcType());
        Parameters parameters = new Parameters();
        parameters.put(getRpcType().name(), this, RpcFactory.class);
        return parameters;
    }

    @Override
    public RpcType getRpcType() {
        return outbox.getRpcType();
    }

    @Override
    public RaftServerRpc newRaftServerRpc(RaftServer server) {
        return outbox;
    }

    @Override
    public LogAppender newLogAppender(RaftServer.Division server, LeaderState state, FollowerInfo follower) {
        return new Appender(server, state, follower, outbox, followers, member);
    }
}
