package io.cairn.node;

import io.cairn.consensus.Group;
import io.cairn.manager.Manager;
import io.cairn.manager.member.Seats;
import io.cairn.metadata.MetadataShard;
import io.cairn.node.access.TokenService;
import io.cairn.node.backup.Standstill;
import io.cairn.node.link.Peers;
import io.cairn.node.raft.Role;
import io.cairn.node.shard.LocalShards;
import io.cairn.node.shard.PeerCalls;
import io.cairn.node.shard.Relay;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Service;
import io.netty.channel.EventLoop;
import java.time.InstantSource;
import java.util.function.IntConsumer;

/** Starts the manager, or a shard, on a group that this node has opened. */
final class RaftRoles implements Role {
    private final NodeConfig config;
    private final Profile profile;
    private final Peers peers;
    private final LocalShards shards;
    private final Server server;
    private final InstantSource wallClock;
    private final TokenService tokens;
    private final IntConsumer onChores;

    RaftRoles(
            NodeConfig config,
            Profile profile,
            Peers peers,
            LocalShards shards,
            Server server,
            InstantSource wallClock,
            TokenService tokens,
            IntConsumer onChores) {
        this.config = config;
        this.profile = profile;
        this.peers = peers;
        this.shards = shards;
        this.server = server;
        this.wallClock = wallClock;
        this.tokens = tokens;
        this.onChores = onChores;
    }

    @Override
    public Runnable start(int id, Group group, EventLoop loop, Standstill standstill) {
        return id == Seats.MANAGER ? startManager(group, loop) : startShard(id, group, loop, standstill);
    }

    private Runnable startManager(Group group, EventLoop loop) {
        var settings = new Manager.Settings(config.name(), profile.founders(), config.gracePeriod(), System::nanoTime);
        server.serve(Service.SERVICE_MANAGER, 0, loop, Manager.start(settings, group, loop));
        return () -> server.withdraw(Service.SERVICE_MANAGER, 0);
    }

    private Runnable startShard(int id, Group group, EventLoop loop, Standstill standstill) {
        Identity rootOwner = Identity.newBuilder()
                .setUid(config.rootOwner().uid())
                .setGid(config.rootOwner().gid())
                .build();
        Dialer dialer = new Dialer(loop, profile.credential());
        var settings = new MetadataShard.Settings(
                id,
                config.name(),
                rootOwner,
                wallClock,
                System::nanoTime,
                tokens.tokens(),
                tokens::announce,
                new PeerCalls(dialer, peers, standstill));
        MetadataShard shard = MetadataShard.start(settings, group, loop, () -> onChores.accept(id));
        server.serve(
                Service.SERVICE_METADATA,
                id,
                loop,
                standstill.guard(shard.handler(server.recorders().open("shard " + id, loop))));
        server.serve(Service.SERVICE_RELAY, id, loop, new Relay(id, group::leader, dialer, peers));
        Runnable withdraw = shards.add(id, shard, loop);
        return () -> {
            withdraw.run();
            server.withdraw(Service.SERVICE_METADATA, id);
            server.withdraw(Service.SERVICE_RELAY, id);
            shard.close();
            dialer.close();
        };
    }
}
