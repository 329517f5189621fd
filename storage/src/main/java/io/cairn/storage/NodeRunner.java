package io.cairn.storage;

import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.Heartbeat;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Service;
import io.cairn.storage.chain.NodeOutbox;
import io.cairn.storage.chain.NodeService;
import io.cairn.storage.chain.Self;
import io.cairn.storage.chain.Timing;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** Runs a node's {@link NodeService} on a thread of its own, and passes maps from there to the disks. */
final class NodeRunner implements AutoCloseable {
    private final List<DiskRunner> disks = new ArrayList<>();
    private final String name;
    private final Server server;
    private final ManagerLink manager;
    private final Loop loop;
    private final NodeService service;
    private ClusterMap accepted = ClusterMap.EMPTY;

    NodeRunner(Self self, Server server, Credential credential, ManagerLink manager) {
        this.name = self.name;
        this.server = server;
        this.manager = manager;
        this.loop = new Loop("heartbeats", credential);
        this.service = new NodeService(self, loop, new Outbox());
        server.serve(Service.SERVICE_HEARTBEAT, 0, loop.events, call -> {
            Audience.NODES.require(call.caller());
            service.receive(call.request(Heartbeat.parser()));
            call.reply(Heartbeat.getDefaultInstance());
        });
        loop.repeat(Timing.NODE_TICK, service::tick);
    }

    /** A disk may come late, since it is in no chain of this incarnation until the manager has heard of it. */
    void add(DiskRunner disk) {
        disk.start(event -> loop.execute(() -> service.tell(event)));
        loop.execute(() -> {
            disks.add(disk);
            service.add(disk.vitals());
            disk.update(accepted);
        });
    }

    void update(ClusterMap map) {
        loop.execute(() -> {
            if (service.update(map)) {
                accepted = map;
                disks.forEach(disk -> disk.update(map));
            }
        });
    }

    @Override
    public void close() {
        server.withdraw(Service.SERVICE_HEARTBEAT, 0);
        loop.close();
    }

    private final class Outbox implements NodeOutbox {
        @Override
        public void send(Node node, Heartbeat heartbeat) {
            // On the network that the chains use, so that its failure is noticed.
            Node self = accepted.nodes().getOrDefault(name, Node.getDefaultInstance());
            loop.dialer.send(Endpoint.between(self, node, Service.SERVICE_HEARTBEAT, 0), heartbeat, List.of());
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The next report makes up for one that fails.
        public void report(ChainReport report, LongConsumer onEpoch) {
            manager.report(report).thenAccept(onEpoch::accept);
        }

        @Override
        public void wantMap(long epoch) {
            manager.wantMap(epoch);
        }
    }
}
