package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;
import static io.cairn.simulator.Timeline.SECOND;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.MoveDirectory;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Keeps moving and splitting directories between the shards. A path may have changed by the time that it is used. */
final class Shuffler {
    private static final List<Long> PAUSES = List.of(20 * MILLI, SECOND, 5 * SECOND);
    private static final Set<ErrorCode> EXPECTED =
            Set.of(ErrorCode.EBUSY, ErrorCode.UNAVAILABLE, ErrorCode.FORGOTTEN, ErrorCode.ENOENT, ErrorCode.ENOTDIR);

    private final World world;
    private final SimulatedBackend backend;
    private final Supplier<ByteString> paths;
    private boolean stopped;

    Shuffler(World world, Supplier<ByteString> paths) {
        this.world = world;
        this.paths = paths;
        backend = new SimulatedBackend(world, "shuffler", SimulatedShard.ROOT);
        moveLater();
    }

    void stop() {
        stopped = true;
    }

    private void moveLater() {
        backend.machine.after(world.time.upTo(world.time.anyOf(PAUSES)), this::move);
    }

    private void move() {
        if (stopped) {
            return;
        }
        MoveDirectory.Builder move = MoveDirectory.newBuilder().setPath(paths.get());
        if (world.time.chance(0.3)) {
            world.shards.forEach(shard -> move.addShards(shard.id));
        } else {
            move.addShards(world.anyShard().id);
        }
        Futures.when(backend.change(MetadataRequest.newBuilder().setMoveDirectory(move)), _ -> moveLater(), failure -> {
            world.require(EXPECTED.contains(failure.code()), "a move met %s", failure);
            moveLater();
        });
    }
}
