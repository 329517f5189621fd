package io.cairn.node.relayout;

import static io.cairn.client.cluster.Futures.await;

import io.cairn.client.cluster.Cluster;
import io.cairn.node.erasure.Encoder;
import io.cairn.node.fill.Fill;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.SharedRun;
import io.cairn.protocol.wire.WriteObject;
import java.io.IOException;
import java.time.Duration;

/** Copies the objects of a frozen generation into another pool. They cannot change, so any try may go on from another. */
final class GenerationCopy {
    private static final WriteObject YIELDING =
            WriteObject.newBuilder().setYields(true).build();

    @FunctionalInterface
    private interface Step {
        void take(long index) throws IOException;
    }

    private final Cluster cluster;
    private final Content source;
    private final Content target;
    private final Pace pace;

    GenerationCopy(Cluster cluster, MetadataReply move, Pace pace) {
        this.cluster = cluster;
        this.source = move.getContent();
        this.target = move.getMovingTo();
        this.pace = pace;
    }

    /** The copy has to wait for a node, perhaps for long. Other files can be copied meanwhile. */
    static final class NodeDown extends IOException {
        private static final long serialVersionUID = 1;
    }

    /** Whether a shard of the object has no disk that is up. A write to it would wait out its whole time. */
    private static boolean lacksNode(ClusterMap map, ObjectId object) {
        return Code.stored(object).stream()
                .map(map::groupOf)
                .anyMatch(group -> group != null
                        && group.getMembersList().stream().noneMatch(member -> map.isUp(member.getDisk())));
    }

    /** Gives the new generation, once it is durable. */
    long run() throws IOException {
        SharedRun copy = target.getShared(0);
        if (Code.isCoded(copy.getPool())) {
            Encoder encoder = new Encoder(cluster, source, target, YIELDING);
            forEachObject(encoder::encode);
            // Last of all, since a disk that was replaced meanwhile gets back only the objects that were complete.
            forEachObject(encoder::verify);
        } else {
            forEachObject(index -> await(new Fill(cluster.backend(), Generations.shown(target, index), YIELDING)
                    .copy(source, Generations.visibleLength(source, index))));
        }
        return copy.getGeneration();
    }

    private void forEachObject(Step step) throws IOException {
        for (Range range : source.getWrittenList()) {
            for (long index = range.getStart(); index < range.getEnd(); index++) {
                if (lacksNode(await(cluster.knownMap()), Generations.shown(target, index))) {
                    throw new NodeDown();
                }
                long start = System.nanoTime();
                step.take(index);
                pace.copied(Duration.ofNanos(System.nanoTime() - start));
            }
        }
    }
}
