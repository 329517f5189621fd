package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.MakeSnapshot;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.concurrent.CompletableFuture;

/** All the cells that a snapshot of a file showed some time later. They count as read by the call that took it. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
record Snapshot(Act act, long[] cells) {
    static CompletableFuture<Snapshot> take(World world, Program program, long inode, Cells cells, int count) {
        Act act = program.begin("snapshot");
        MakeSnapshot.Builder make = MakeSnapshot.newBuilder()
                .setSource(Locations.of(inode))
                .setLocation(Locations.fromRoot(ByteString.copyFromUtf8("at" + act.start)));
        Kernel kernel = program.kernel;
        return program.end(
                        act, kernel.backend.change(MetadataRequest.newBuilder().setMakeSnapshot(make)))
                .thenCompose(made -> program.machine
                        .delay(world.time.upTo(100 * MILLI))
                        .thenCompose(_ -> program.end(
                                program.begin("open of a snapshot"),
                                kernel.tree.open(made.getAttributes().getInode(), false, false))))
                .thenCompose(
                        copy -> program.end(program.begin("read of a snapshot"), kernel.read(copy, cells, 0, count))
                                .whenComplete((_, _) -> Futures.background(copy.close())))
                .thenApply(values -> {
                    world.count(Event.SNAPSHOT_READ);
                    return new Snapshot(act, values);
                });
    }
}
