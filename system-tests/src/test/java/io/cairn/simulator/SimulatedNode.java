package io.cairn.simulator;

import com.google.protobuf.MessageLite;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.Heartbeat;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.storage.chain.DiskOutbox;
import io.cairn.storage.chain.DiskService;
import io.cairn.storage.chain.Incident;
import io.cairn.storage.chain.NodeOutbox;
import io.cairn.storage.chain.NodeService;
import io.cairn.storage.chain.Request;
import io.cairn.storage.chain.Self;
import io.cairn.storage.chain.Timing;
import io.cairn.storage.chain.Vitals;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.util.ReferenceCounted;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;

/** A machine that runs the real {@link NodeService} and {@link DiskService}s, on a clock of its own. */
final class SimulatedNode {
    final String name;
    final List<SimulatedDisk> disks = new ArrayList<>();

    long withoutMapsUntil;

    private final World world;
    private final Timeline time;
    private final double clockRate;
    private final Map<Long, DiskService> services = new LinkedHashMap<>();
    private final List<ByteBuf> received = new ArrayList<>();
    private final Queue<Runnable> whilePaused = new ArrayDeque<>();
    private NodeService heartbeats;
    private ClusterMap map = ClusterMap.EMPTY;
    private long clockOffset;
    private long incarnation;
    private boolean running;
    private boolean paused;
    private long askedForMapAt;

    SimulatedNode(World world, String name) {
        this.world = world;
        this.time = world.time;
        this.name = name;
        this.clockRate = time.anyOf(List.of(0.955, 1.0, 1.045));
        for (int i = 0; i < world.settings.disksPerNode(); i++) {
            disks.add(new SimulatedDisk(world, this));
        }
    }

    boolean isRunning() {
        return running;
    }

    /** Whether the manager knows this process, and so what has become of its disks. */
    boolean isRegistered() {
        Node known = world.map().nodes().get(name);
        return running && known != null && known.getIncarnation() == incarnation;
    }

    void start() {
        if (running) {
            return;
        }
        running = true;
        incarnation++;
        // Monotonic clocks start anywhere, and may wrap.
        clockOffset = time.chance(0.2) ? Long.MAX_VALUE - time.now() - 3 * Timeline.SECOND : time.random.nextLong();
        Self self = new Self(
                name, incarnation, () -> clockOffset + (long) (time.now() * clockRate), world.settings.sizes());
        Outbox outbox = new Outbox();
        for (SimulatedDisk disk : disks) {
            DiskService service = new DiskService(self, name, disk, task -> after(0, task), outbox);
            services.put(disk.id(), service);
            repeat(Timing.DISK_TICK, service::tick);
        }
        List<Vitals> vitals =
                services.values().stream().map(DiskService::vitals).toList();
        heartbeats = new NodeService(self, task -> after(0, task), outbox);
        vitals.forEach(heartbeats::add);
        repeat(Timing.NODE_TICK, heartbeats::tick);
        register(vitals.stream().map(Vitals::report).toList());
    }

    void crash() {
        if (running) {
            running = false;
            paused = false;
            whilePaused.clear();
            services.clear();
            received.clear();
            map = ClusterMap.EMPTY;
            disks.forEach(SimulatedDisk::losePower);
        }
    }

    void pause(long duration) {
        if (running && !paused) {
            paused = true;
            time.after(duration, this::resume);
        }
    }

    void resume() {
        paused = false;
        while (!whilePaused.isEmpty()) {
            whilePaused.remove().run();
        }
    }

    /** Runs a task in this process, unless that has ended by then. */
    void after(long delay, Runnable task) {
        long process = incarnation;
        time.after(delay, () -> {
            if (process == incarnation) {
                run(task);
            }
        });
    }

    /** @param answers gets a reply or a failure, with its payload */
    void deliver(long disk, StorageRequest message, byte[] bytes, BiConsumer<MessageLite, byte[]> answers) {
        run(() -> {
            DiskService service = services.get(disk);
            if (service == null) {
                return;
            }
            ByteBuf payload = Unpooled.wrappedBuffer(bytes);
            Request request = new SimulatedRequest(payload, answers);
            try {
                service.handle(message, request);
            } catch (CairnException e) {
                request.fail(e.failure());
            }
            if (bytes.length > 0 && !payload.release()) {
                received.add(payload);
            }
        });
    }

    void deliver(ClusterMap newer) {
        run(() -> {
            if (time.now() >= withoutMapsUntil && heartbeats.update(newer)) {
                map = newer;
                if (world.settings.sabotage() == Sabotage.NO_LEASE_WAIT) {
                    after(Timeline.MILLI, () -> clockOffset += Timing.LEASE_WAIT);
                }
                services.values().forEach(service -> after(Timeline.MILLI / 10, () -> service.update(newer)));
            }
        });
    }

    /** Until the next crash. */
    void scrub(Duration rest) {
        services.values().forEach(service -> service.startScrub(Duration.ZERO, rest));
    }

    boolean holdsBuffers() {
        return received.stream().anyMatch(buffer -> buffer.refCnt() > 0);
    }

    private void run(Runnable task) {
        if (paused) {
            whilePaused.add(task);
        } else if (running) {
            task.run();
        }
    }

    private void repeat(long period, Runnable task) {
        after(period, () -> {
            task.run();
            repeat(period, task);
        });
    }

    private void register(List<DiskReport> opened) {
        if (map.epoch() == 0) {
            Node node =
                    Node.newBuilder().setName(name).setIncarnation(incarnation).build();
            world.network.send(name, Network.MANAGER, () -> world.manager.register(node, opened));
            after(Timing.NODE_TICK, () -> register(opened));
        }
    }

    private record SimulatedRequest(ByteBuf payload, BiConsumer<MessageLite, byte[]> answers) implements Request {
        @Override
        public void reply(MessageLite message, List<? extends ReferenceCounted> bytes) {
            answers.accept(message, Network.drain(bytes));
        }

        @Override
        public void fail(Failure failure) {
            reply(failure, List.of());
        }
    }

    private final class Outbox implements DiskOutbox, NodeOutbox {
        @Override
        public void send(Node to, long disk, StorageRequest notice, List<ByteBuf> payload) {
            byte[] bytes = Network.drain(payload);
            if (bytes.length > 0 && time.chance(world.network.mishap / 4)) {
                world.count("payloads garbled");
                bytes[time.random.nextInt(bytes.length)] ^= 1;
            }
            SimulatedNode peer = world.node(to.getName());
            world.network.send(name, peer.name, () -> peer.deliver(disk, notice, bytes, (_, _) -> {}));
        }

        @Override
        public void send(Node to, Heartbeat heartbeat) {
            SimulatedNode peer = world.node(to.getName());
            world.network.send(name, peer.name, () -> peer.run(() -> peer.heartbeats.receive(heartbeat)));
        }

        @Override
        public void tell(ChainEvent event) {
            after(0, () -> heartbeats.tell(event));
        }

        @Override
        public void report(ChainReport report, LongConsumer onEpoch) {
            world.network.send(name, Network.MANAGER, () -> {
                long epoch = world.manager.hear(report);
                world.network.send(
                        Network.MANAGER,
                        name,
                        () -> run(() -> {
                            if (report.getIncarnation() == incarnation) {
                                onEpoch.accept(epoch);
                            }
                        }));
            });
        }

        @Override
        public void wantMap(long epoch) {
            if (time.now() - askedForMapAt < 20 * Timeline.MILLI) {
                return;
            }
            askedForMapAt = time.now();
            SimulatedNode peer = time.anyOf(world.nodes);
            world.network.send(Network.MANAGER, name, () -> deliver(world.map()));
            world.network.send(peer.name, name, () -> deliver(peer.map));
        }

        @Override
        public void note(Incident incident, GroupId group) {
            world.count(incident.name());
            world.onIncident.accept(incident);
        }
    }
}
