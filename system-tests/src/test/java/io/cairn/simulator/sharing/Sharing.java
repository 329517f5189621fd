package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;
import static io.cairn.simulator.Timeline.SECOND;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Pace;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.ListDirectory;
import io.cairn.protocol.wire.MakeDirectory;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Policy;
import io.cairn.protocol.wire.Remove;
import io.cairn.protocol.wire.SetPolicy;
import io.cairn.simulator.Timeline;
import io.netty.buffer.PoolArenaMetric;
import io.netty.buffer.PooledByteBufAllocator;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** One run: faults strike clients that share files, then heal, and everything is checked. All follows from the seed. */
final class Sharing {
    private static final int ROUNDS = 14;
    private static final List<Long> PAUSES = List.of(10 * MILLI, 100 * MILLI, SECOND, 3 * SECOND, 6 * SECOND);

    /** Enough for every lost session to be found out, and what it held to be recovered. */
    private static final long AFTERMATH = 25 * SECOND;

    /** The slow ones cut even these small objects into slices, some of which end within a cell. */
    private static final List<Pace> PACES = List.of(
            Pace.FULL,
            Pace.FULL,
            new Pace(World.OBJECT_SIZE / 4, World.OBJECT_SIZE / 4, 2 * World.OBJECT_SIZE),
            new Pace(World.OBJECT_SIZE / 7, World.OBJECT_SIZE / 2, World.OBJECT_SIZE / 2));

    private static final long SESSIONS_END = 330 * SECOND;
    private static final ByteString HOME = ByteString.copyFromUtf8("home");

    private final Timeline time;
    private final World world;
    private final boolean calm;
    private final SimulatedBackend owner;

    private Sharing(long seed, Sabotage sabotage, int shards, boolean writeBehind) {
        time = new Timeline(seed);
        calm = time.chance(0.15);
        world = new World(time, sabotage, Duration.ofSeconds(calm ? 60 : time.anyOf(List.of(4, 15, 60))), shards);
        world.writeBehind = writeBehind;
        owner = new SimulatedBackend(world, "owner", SimulatedShard.ROOT);
    }

    /** Returns how often each thing happened. */
    static Map<Event, Long> run(long seed, Sabotage sabotage, int shards, boolean writeBehind) {
        try {
            Sharing sharing = new Sharing(seed, sabotage, shards, writeBehind);
            // Other threads share the allocator, but only a leak of the run's own comes again.
            if (sharing.playAndCountLeaks() > 0
                    && new Sharing(seed, sabotage, shards, writeBehind).playAndCountLeaks() > 0) {
                throw new AssertionError("buffers were never released");
            }
            return sharing.world.counts;
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError(
                    "Seed %d failed; repeat it with -Dsimulator.start=%d -Dsimulator.seeds=1 -Dsimulator.trace=true: %s"
                            .formatted(seed, seed, e.getMessage()),
                    e);
        }
    }

    private long playAndCountLeaks() {
        long before = buffersInUse();
        List<Workload> workloads = setUp();
        Clients clients = new Clients(world, workloads, 2 + world.below(3));
        Shuffler shuffler = world.shards.size() == 1 ? null : new Shuffler(world, () -> HOME);
        storm(clients);
        clients.burst();
        clients.burst();
        clients.finish();
        clients.audit();
        workloads.forEach(Workload::check);
        world.run(0);
        clients.stopAll();
        if (shuffler != null) {
            shuffler.stop();
        }
        removeEverything();
        return buffersInUse() - before;
    }

    private List<Workload> setUp() {
        long home = change(MetadataRequest.newBuilder()
                        .setMakeDirectory(MakeDirectory.newBuilder()
                                .setLocation(Locations.fromRoot(HOME))
                                .setMode(0755)))
                .getAttributes()
                .getInode();
        Policy.Builder policy =
                Policy.newBuilder().setObjectSize(World.OBJECT_SIZE).setTrashSeconds(0);
        if (time.chance(0.2)) {
            policy.setObjectSize(2 * World.OBJECT_SIZE)
                    .setStripe(Policy.Stripe.newBuilder()
                            .setUnit(World.OBJECT_SIZE)
                            .setCount(2));
        }
        change(MetadataRequest.newBuilder()
                .setSetPolicy(SetPolicy.newBuilder()
                        .setLocation(Locations.of(home, ByteString.EMPTY))
                        .setPolicy(policy)));
        return switch (world.writeBehind ? 7 + world.below(3) : world.below(10)) {
            case 0, 1, 2, 3 -> List.of(new SharedFile(world, create(home, "file")));
            case 4, 5, 6 -> List.of(new SharedLog(world, create(home, "log")));
            case 7, 8 -> List.of(new SharedDirectory(world, home));
            default ->
                List.of(
                        new SharedFile(world, create(home, "file")),
                        new SharedLog(world, create(home, "log")),
                        new SharedDirectory(world, home));
        };
    }

    private void storm(Clients clients) {
        Faults faults = new Faults(world, clients);
        world.stormy = !calm;
        for (int round = 0; round < ROUNDS; round++) {
            world.pace = time.anyOf(PACES);
            clients.burst();
            world.run(time.upTo(15 * MILLI));
            if (!calm && time.chance(0.5)) {
                faults.strike();
            }
            world.run(time.upTo(time.anyOf(PAUSES)));
        }
        faults.heal();
        clients.finish();
        world.run(calm ? 0 : AFTERMATH);
        world.stormy = false;
    }

    private void empty(ByteString directory) {
        ListDirectory.Builder list = ListDirectory.newBuilder().setLocation(Locations.fromRoot(directory));
        MetadataReply listed = change(MetadataRequest.newBuilder().setList(list));
        for (var entry : listed.getPage().getEntriesList()) {
            ByteString path = directory.concat(ByteString.copyFromUtf8("/")).concat(entry.getName());
            change(MetadataRequest.newBuilder().setRemove(Remove.newBuilder().setLocation(Locations.fromRoot(path))));
        }
    }

    private void removeEverything() {
        Policy.Builder noTrash = Policy.newBuilder().setTrashSeconds(0);
        change(MetadataRequest.newBuilder()
                .setSetPolicy(SetPolicy.newBuilder()
                        .setLocation(Locations.fromRoot(ByteString.EMPTY))
                        .setPolicy(noTrash)));
        empty(HOME);
        empty(ByteString.copyFromUtf8("."));
        long deadline = time.now() + SESSIONS_END;
        while (!world.objects.contentsLeft().isEmpty()) {
            world.require(time.now() < deadline, "contents %s are never freed", world.objects.contentsLeft());
            world.run(5 * SECOND);
        }
    }

    private long create(long directory, String name) {
        CreateFile.Builder create = CreateFile.newBuilder()
                .setLocation(Locations.of(directory, ByteString.copyFromUtf8(name)))
                .setMode(0644);
        return change(MetadataRequest.newBuilder().setCreateFile(create))
                .getAttributes()
                .getInode();
    }

    private MetadataReply change(MetadataRequest.Builder request) {
        CompletableFuture<MetadataReply> reply = owner.change(request);
        while (!reply.isDone()) {
            world.run(10 * MILLI);
        }
        return reply.join();
    }

    private static long buffersInUse() {
        return ((PooledByteBufAllocator) EventLoops.BUFFERS)
                .metric().directArenas().stream()
                        .mapToLong(PoolArenaMetric::numActiveAllocations)
                        .sum();
    }
}
