package io.cairn.node.raft;

import io.cairn.consensus.GroupHost;
import io.cairn.consensus.ratis.RatisHost;
import io.cairn.node.backup.ExportService;
import io.cairn.node.backup.Standstill;
import io.cairn.protocol.PrivateFiles;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.RaftCall;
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
    private final RaftBridge bridge;
    private final GroupHost host;
    private final WatchedGroup group;
    private final ExportService exports;
    private final Standstill standstill;
    private final LoopMeter meter;
    private Runnable stopRole = () -> {};

    /** With no founders, the group has its members from its files or else waits to be added. */
    OpenGroup(int id, Path directory, RaftCall self, Set<String> founders, Premises premises, Runnable onLeadership)
            throws IOException {
        PrivateFiles.createDirectories(directory);
        this.id = id;
        this.premises = premises;
        this.loop = EventLoops.start(SeatDirectory.nameOf(id));
        this.dialer = new Dialer(loop, premises.credential());
        this.bridge = new RaftBridge(id, self, dialer, premises.peers());
        this.host = new RatisHost(directory, premises.name(), bridge, premises.onStopped(), premises.memory());
        this.standstill = new Standstill(loop);
        this.exports = new ExportService(id, host, () -> group().leadership(), standstill, loop);
        this.meter = new LoopMeter(loop);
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

    /** Any thread may ask. */
    double busy() {
        return meter.busy();
    }

    void serve() {
        premises.server().serve(Service.SERVICE_RAFT, id, loop, call -> bridge.deliver(call, host));
        premises.server().serve(Service.SERVICE_BACKUP, id, loop, exports);
        stopRole = premises.role().start(id, group, loop, standstill);
    }

    @Override
    public void close() throws IOException {
        stopRole.run();
        premises.server().withdraw(Service.SERVICE_RAFT, id);
        premises.server().withdraw(Service.SERVICE_BACKUP, id);
        try {
            exports.close();
            dialer.close();
            host.close();
        } finally {
            EventLoops.stop(loop);
        }
    }
}
