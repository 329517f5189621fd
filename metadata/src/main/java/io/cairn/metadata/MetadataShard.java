package io.cairn.metadata;

import io.cairn.consensus.Group;
import io.cairn.metadata.errand.Tracing;
import io.cairn.metadata.host.Loop;
import io.cairn.metadata.host.Peers;
import io.cairn.metadata.session.Request;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.token.Tokens;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Handler;
import io.cairn.protocol.watch.Recorder;
import io.cairn.protocol.watch.Span;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.ShardLoad;
import io.cairn.protocol.wire.Shed;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;

/** This node's member of one shard. Register its handler for {@code SERVICE_METADATA} and the shard's id, on the shard's loop. */
public final class MetadataShard implements AutoCloseable {
    /**
     * What a member is, and how it tells the time.
     *
     * @param id the shard's number, from 1
     * @param node the name of this node, as the group knows it
     * @param rootOwner who owns the root directory, if this member is the one to make it
     * @param wallClock gives files their times, and nothing else
     * @param nanoClock a monotonic clock, such as {@code System::nanoTime}
     * @param onSnapshot has the storage nodes void the writers' tokens from before a snapshot, whose answer waits for that
     */
    public record Settings(
            int id,
            String node,
            Identity rootOwner,
            InstantSource wallClock,
            LongSupplier nanoClock,
            Tokens tokens,
            LongFunction<CompletableFuture<?>> onSnapshot,
            Peers peers) {
        public Settings {
            if (id < 1 || id > Ids.MAX_SHARD) {
                throw new IllegalArgumentException("a shard's id is 1 to " + Ids.MAX_SHARD + ", not " + id);
            }
        }
    }

    private static final long TICK = Duration.ofSeconds(1).toNanos();

    private final Gate gate;
    private final Loop loop;
    private volatile boolean closed;

    private MetadataShard(Gate gate, Loop loop) {

        this.gate = gate;
        this.loop = loop;
    }

    /**
     * Starts the group and serves it. Any thread may call this.
     *
     * @param loop the one thread that runs the shard and its connections
     * @param onChores run on the loop, only while this member leads: when chores appear, and then each second until a
     *     {@code GetChores} finds none. It must not block.
     */
    public static MetadataShard start(Settings settings, Group group, Loop loop, Runnable onChores) {
        Gate gate = new Gate(settings, group, loop, onChores);
        group.start(loop, gate);
        MetadataShard shard = new MetadataShard(gate, loop);
        loop.after(TICK, shard::tick);
        return shard;
    }

    /** As the other, on an executor such as an event loop. */
    public static MetadataShard start(
            Settings settings, Group group, ScheduledExecutorService loop, Runnable onChores) {
        return start(settings, group, Loop.of(loop), onChores);
    }

    /** Takes a request that came by no socket. Call it on the loop, where {@code respond} then runs once. */
    public void submit(Identity caller, MetadataRequest request, Consumer<Answer> respond) {
        gate.admit(new Request(caller, request, respond));
    }

    /** Takes requests from the transport, and records each. The recorder is one for the shard's loop. */
    public Handler handler(Recorder recorder) {
        return call -> handle(call, recorder);
    }

    private void handle(Call call, Recorder recorder) throws CairnException {
        MetadataRequest request = call.request(MetadataRequest.parser());
        Span span = Tracing.begin(recorder, call.caller(), request);
        Consumer<Answer> respond = answer -> {
            Tracing.end(span, answer);
            if (answer.hasFailure()) {
                call.fail(answer.getFailure());
            } else {
                call.reply(answer.getReply());
            }
        };
        gate.admit(new Request(call.caller(), request, respond, span));
    }

    /** As of the last second, if this member leads. Any thread may ask. */
    public Optional<ShardLoad> load() {
        return gate.load();
    }

    /** Give it each second until the load shows that it is taken. Any thread may, and only a leader listens. */
    public void order(Shed order) {
        loop.execute(() -> gate.order(order));
    }

    /** Stops the shard's background work. The group and the loop stay their owners' to close. */
    @Override
    public void close() {
        closed = true;
    }

    private void tick() {
        if (!closed) {
            loop.after(TICK, this::tick);
            gate.tick();
            gate.balance();
        }
    }
}
