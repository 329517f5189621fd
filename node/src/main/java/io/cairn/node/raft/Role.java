package io.cairn.node.raft;

import io.cairn.consensus.Group;
import io.netty.channel.EventLoop;

/** What runs on a Raft group: the manager, or a shard. */
@FunctionalInterface
public interface Role {
    /** Starts the group and serves it on the loop. Returns what stops serving it. */
    Runnable start(int id, Group group, EventLoop loop);
}
