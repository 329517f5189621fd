package io.cairn.metadata;

import io.cairn.consensus.Group;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Handler;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import java.time.InstantSource;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongSupplier;

/** This node's member of one shard. Register it for {@code SERVICE_METADATA} and the shard's id, on the shard's loop. */
public final class MetadataShard implements Handler, AutoCloseable {
    /**
     * @param id the shard's number, from 1
     * @param node the name of this node, as the group knows it
     * @param rootOwner who owns the root directory, if this member is the one to make it
     * @param wallClock gives files their times, and nothing else
     * @param nanoClock a monotonic clock, such as {@code System::nanoTime}
     */
    public record Settings(int id, String node, Identity rootOwner, InstantSource wallClock, LongSupplier nanoClock) {}

    private MetadataShard() {}

    /**
     * Starts the group and serves it. Any thread may call this.
     *
     * @param loop the one thread that runs the shard and its connections
     * @param onChores run on the loop, only while this member leads: when chores appear, and then each second until a
     *     {@code GetChores} finds none. It must not block.
     */
    public static MetadataShard start(
            Settings settings, Group group, ScheduledExecutorService loop, Runnable onChores) {
        return new MetadataShard();
    }

    @Override
    public void handle(Call call) {
        call.fail(ErrorCode.UNAVAILABLE, "the shard is not serving");
    }

    /** Stops the shard's timer. The group and the loop stay their owners' to close. */
    @Override
    public void close() {}
}
