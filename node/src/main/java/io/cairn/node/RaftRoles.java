package io.cairn.node;

import io.cairn.consensus.Group;
import io.cairn.manager.Manager;
import io.cairn.manager.member.Seats;
import io.cairn.metadata.MetadataShard;
import io.cairn.node.raft.Role;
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
    private final Server server;
    private final InstantSource wallClock;
    private final IntConsumer onChores;

    RaftRoles(NodeConfig config, Profile profile, Server server, InstantSource wallClock, IntConsumer onChores) {
        this.config = config;
        this.profile = profile;
        this.server = server;
        this.wallClock = wallClock;
        this.onChores = onChores;
    }

    @Override
    public Runnable start(int id, Group group, EventLoop loop) {
        return id == Seats.MANAGER ? startManager(group, loop) : startShard(id, group, loop);
    }

    private Runnable startManager(Group group, EventLoop loop) {
        var settings = new Manager.Settings(config.name(), profile.founders(), config.gracePeriod(), System::nanoTime);
        server.serve(Service.SERVICE_MANAGER, 0, loop, Manager.start(settings, group, loop));
        return () -> server.withdraw(Service.SERVICE_MANAGER, 0);
    }

    private Runnable startShard(int id, Group group, EventLoop loop) {
        Identity rootOwner = Identity.newBuilder()
                .setUid(config.rootOwner().uid())
                .setGid(config.rootOwner().gid())
                .build();
        var settings = new MetadataShard.Settings(id, config.name(), rootOwner, wallClock, System::nanoTime);
        MetadataShard shard = MetadataShard.start(settings, group, loop, () -> onChores.accept(id));
        server.serve(Service.SERVICE_METADATA, id, loop, shard);
        return () -> {
            server.withdraw(Service.SERVICE_METADATA, id);
            shard.close();
        };
    }
}
