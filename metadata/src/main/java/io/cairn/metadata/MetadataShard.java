package io.cairn.metadata;

import io.cairn.consensus.Group;
import io.cairn.metadata.state.Ids;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Handler;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataRequest;
import java.time.InstantSource;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** This node's member of one shard. Register it for {@code SERVICE_METADATA} and the shard's id, on the shard's loop. */
public final class MetadataShard implements Handler, AutoCloseable {
    /**
     * What a member is, and how it tells the time.
     *
     * @param id the shard's number, from 1
     * @param node the name of this node, as the group knows it
     * @param rootOwner who owns the root directory, if this member is the one to make it
     * @param wallClock gives files their times, and nothing else
     * @param nanoClock a monotonic clock, such as {@code System::nanoTime}
     */
    public record Settings(int id, String node, Identity rootOwner, InstantSource wallClock, LongSupplier nanoClock) {
        public Settings {
            if (id < 1 || id > Ids.MAX_SHARD) {
                throw new IllegalArgumentException("a shard's id is 1 to " + Ids.MAX_SHARD + ", not " + id);
            }
        }
    }

    private final Gate gate;
    private final Future<?> timer;

    private MetadataShard(Gate gate, Future<?> timer) {
        this.gate = gate;
        this.timer = timer;
    }

    /**
     * Starts the group and serves it. Any thread may call this.
     *
     * @param loop the one thread that runs the shard and its connections
     * @param onChores run on the loop, only while this member leads: when chores appear, and then each second until a
     *     {@code GetChores} finds none. It must not block.
     */
    public static MetadataShard start(
            Settings settings, Group group, ScheduledExecutorService loop, Runnable onChores) {
        Gate gate = new Gate(settings, group, loop, onChores);
        group.start(loop, gate);
        return new MetadataShard(gate, loop.scheduleWithFixedDelay(gate::tick, 1, 1, TimeUnit.SECONDS));
    }

    @Override
    public void handle(Call call) throws CairnException {
        gate.admit(new Request(call.caller(), call.request(MetadataRequest.parser()), answer -> {
            if (answer.hasFailure()) {
                call.fail(answer.getFailure());
            } else {
                call.reply(answer.getReply());
            }
        }));
    }

    /** Stops the shard's timer. The group and the loop stay their owners' to close. */
    @Override
    public void close() {
        timer.cancel(false);
    }
}
