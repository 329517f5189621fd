package io.cairn.node.raft;

import io.cairn.consensus.GroupHost;
import io.cairn.consensus.ratis.RatisHost;
import io.cairn.protocol.PrivateFiles;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.Service;
import io.netty.channel.EventLoop;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;

/** A running member of a group. Its role and its Raft messages share one event loop, which saves hand-overs. */
final class OpenGroup implements Closeable {
    private final int id;
    private final Premises premises;
    private final EventLoop loop;
    private final Dialer dialer;
    private final GroupHost host;
    private final WatchedGroup group;
    private Runnable stopRole = () -> {};

    /** With no founders, the group has its members from its files or else waits to be added. */
    OpenGroup(int id, Path directory, Set<String> founders, Premises premises, Runnable onLeadership)
            throws IOException {
        PrivateFiles.createDirectories(directory);
        this.id = id;
        this.premises = premises;
        this.loop = EventLoops.start(SeatDirectory.nameOf(id));
        this.dialer = new Dialer(loop, premises.credential());
        this.host = new RatisHost(
                directory, premises.name(), new RaftBridge(id, dialer, premises.peers()), premises.onStopped());
        try {
            this.group = new WatchedGroup(founders.isEmpty() ? host.join(id) : host.found(id, founders), onLeadership);
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    WatchedGroup group() {
        return group;
    }

    void serve() {
        premises.server().serve(Service.SERVICE_RAFT, id, loop, call -> RaftBridge.deliver(call, host));
        stopRole = premises.role().start(id, group, loop);
    }

    @Override
    public void close() throws IOException {
        stopRole.run();
        premises.server().withdraw(Service.SERVICE_RAFT, id);
        try {
            dialer.close();
            host.close();
        } finally {
            EventLoops.stop(loop);
        }
    }
}
