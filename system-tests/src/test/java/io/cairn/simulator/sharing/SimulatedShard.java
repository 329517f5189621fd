package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;
import static io.cairn.simulator.Timeline.SECOND;

import io.cairn.client.cluster.Futures;
import io.cairn.consensus.memory.MemoryGroup;
import io.cairn.metadata.MetadataShard;
import io.cairn.metadata.host.Loop;
import io.cairn.metadata.host.Peers;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** The real shard, on a log whose commits take time and whose leader can be deposed. */
final class SimulatedShard implements Loop, Peers {
    static final Identity ROOT =
            Identity.newBuilder().setName("root").setAdministrator(true).build();

    static final Identity NODE = ROOT.toBuilder().setNode(true).build();

    static final Identity MOUNT =
            Identity.newBuilder().setName("mount").setTrusted(true).build();

    final int id;
    final Machine machine;

    private final World world;
    private final MemoryGroup group;
    private final List<Connection> connections = new ArrayList<>();
    private final Map<Integer, Connection> toPeers = new HashMap<>();
    private MetadataShard shard;
    private boolean committing;
    private boolean electing;
    private int changesInFlight;

    SimulatedShard(World world, int id) {
        this.id = id;
        this.world = world;
        machine = new Machine(world, "shard" + id);
        group = new MemoryGroup("shard", machine::nanoTime);
    }

    void start(Runnable onChores) {
        InstantSource wallClock = () -> Instant.EPOCH.plusNanos(world.time.now());
        shard = MetadataShard.start(
                new MetadataShard.Settings(
                        id,
                        "shard",
                        ROOT,
                        wallClock,
                        machine::nanoTime,
                        world.tokens,
                        snapshot -> {
                            world.tokens.voidWritesBefore(snapshot);
                            return Futures.done();
                        },
                        this),
                group,
                this,
                onChores);
        execute(group::elect);
    }

    Connection connect(Machine client) {
        connections.add(new Connection(world, client, machine));
        return connections.getLast();
    }

    void serve(Identity caller, MetadataRequest request, CompletableFuture<MetadataReply> result) {
        changesInFlight += request.hasId() ? 1 : 0;
        shard.submit(caller, request, answer -> {
            changesInFlight -= request.hasId() ? 1 : 0;
            world.trace("    %s: %s => %s", machine, request, answer);
            if (answer.hasFailure()) {
                if (answer.getFailure().getCode() == ErrorCode.ELSEWHERE) {
                    world.count(Event.REFERRAL);
                }
                result.completeExceptionally(new CairnException(answer.getFailure()));
            } else {
                count(request, answer.getReply());
                result.complete(answer.getReply());
            }
        });
        commitSoon();
    }

    /** The leader dies or steps down, and the batch that it was committing survives or not. */
    void changeLeader() {
        if (electing) {
            return;
        }
        world.trace("the leader of %s changes", machine);
        electing = true;
        if (world.time.chance(0.7)) {
            connections.forEach(Connection::sever);
        }
        if (world.time.chance(0.5)) {
            group.deposeAfterReplicating();
        } else {
            if (changesInFlight > 0) {
                world.count(Event.UNCOMMITTED_WORK_LOST);
            }
            group.depose();
        }
        after(world.time.upTo(world.time.anyOf(List.of(20 * MILLI, SECOND, 4 * SECOND))), () -> {
            electing = false;
            group.elect();
        });
    }

    @Override
    public void call(int to, MetadataRequest request, Consumer<Answer> respond) {
        SimulatedShard peer = world.shards.get(to - 1);
        Futures.when(
                toPeers.computeIfAbsent(to, _ -> peer.connect(machine))
                        .<MetadataReply>call(result -> peer.serve(NODE, request, result)),
                reply -> respond.accept(Answer.newBuilder().setReply(reply).build()),
                failure -> respond.accept(
                        Answer.newBuilder().setFailure(failure.failure()).build()));
    }

    @Override
    public int count() {
        return world.shards.size();
    }

    @Override
    public void execute(Runnable task) {
        after(0, task);
    }

    @Override
    public Timer after(long nanos, Runnable task) {
        AtomicBoolean cancelled = new AtomicBoolean();
        machine.after(nanos, () -> {
            if (!cancelled.get()) {
                task.run();
                commitSoon();
            }
        });
        return () -> cancelled.set(true);
    }

    private void commitSoon() {
        if (!committing) {
            committing = true;
            long latency = world.time.upTo(world.time.chance(world.mishap) ? SECOND : MILLI);
            machine.after(latency, () -> {
                committing = false;
                if (group.commitNext()) {
                    commitSoon();
                }
            });
        }
    }

    private void count(MetadataRequest request, MetadataReply reply) {
        reply.getLease().getRecallsList().forEach(_ -> world.count(Event.RECALL));
        long lease = request.getRenewLease().getLease();
        long next = reply.getLease().getId();
        // A lease's upper half is its leader's term.
        if (lease != 0 && lease != next && lease >> Integer.SIZE == next >> Integer.SIZE) {
            world.count(Event.LEASE_REPLACED);
        }
        if (reply.getClaim() != Claim.CLAIM_NONE
                && Births.shardOf(reply.getAttributes().getInode()) != id) {
            world.count(Event.MOVED_FILE_CLAIMED);
        }
        if (request.getBatch().getStepsList().stream().anyMatch(step -> !step.hasSurrender())) {
            world.count(Event.WRITTEN_BEHIND);
        }
        if (reply.getReplayed()) {
            world.count(Event.ANSWER_REPLAYED);
        }
        if (request.getCreateFile().hasContent()) {
            world.count(Event.BUFFERED_CREATE);
        }
    }
}
