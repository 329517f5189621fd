package io.cairn.node.raft;

import io.cairn.consensus.Group;
import io.cairn.node.backup.Standstill;
import io.netty.channel.EventLoop;

/** What runs on a Raft group: the manager, or a shard. */
@FunctionalInterface
public interface Role {
    /** Starts the group and serves it on the loop. Returns what stops serving it.
     *
     * @param standstill what a shard must pass all that it hears through
     */
    Runnable start(int id, Group group, EventLoop loop, Standstill standstill);
}
