package io.cairn.client.file;

import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Chains;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Pass;
import io.cairn.protocol.Limits;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.CopyObject;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.MutationDone;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.SharedRun;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Brings shared objects into a file's own generation, so that they can be written. */
final class CopyOnWrite {
    /** Past this many, runs are merged by copying, which keeps the file's record small. */
    private static final int MOST_SHARED_RUNS = 1024;
    /** Past this many, grants take in whole runs of written objects, so that scattered writes do not use them up. */
    private static final int MOST_SCATTERED_GRANTS = 64;

    private static final int STEPS_IN_FLIGHT = 8;

    private CopyOnWrite() {}

    /** Shared objects that must be copied before an object is written. Empty once there are none. */
    static List<Range> due(Content content, long index) {
        if (content.getSharedCount() > MOST_SHARED_RUNS) {
            return shortestNeighbours(content.getSharedList());
        }
        return Generations.sharedAt(content, index) == null ? List.of() : List.of(Ranges.of(index, index + 1));
    }

    /** What to ask for, so that these shared objects are granted. */
    static Range toGrant(Content content, Range objects) {
        return content.getGrantedCount() < MOST_SCATTERED_GRANTS
                ? objects
                : content.getWrittenList().stream()
                        .filter(run -> run.getEnd() > objects.getStart())
                        .findFirst()
                        .orElseThrow();
    }

    /** Has the nodes copy a shared object that is granted. */
    static CompletableFuture<Void> copy(Backend backend, Pass pass, Content content, long index) {
        ObjectId object = Generations.own(content, index);
        SharedRun run = Objects.requireNonNull(Generations.sharedAt(content, index));
        CopyObject.Builder step = CopyObject.newBuilder()
                .setObject(Chains.nameOf(object))
                .setEra(content.getEra())
                .setFromGeneration(run.getGeneration())
                .setLength(Generations.visibleLength(content, index));
        if (run.getPool() != object.pool()) {
            step.setSource(Content.newBuilder().setLayout(content.getLayout()).addShared(run));
        }
        return repeat(backend, pass, object, step.build(), 0);
    }

    private static CompletableFuture<Void> repeat(
            Backend backend, Pass pass, ObjectId object, CopyObject step, int copied) {
        int stepsLeft = 1 + Math.max(0, step.getLength() - copied - 1) / Limits.COPY_STEP_BYTES;
        List<CompletableFuture<MutationDone>> steps = new ArrayList<>();
        while (steps.size() < Math.min(stepsLeft, step.hasSource() ? 1 : STEPS_IN_FLIGHT)) {
            steps.add(backend.mutate(pass, object, Mutation.newBuilder().setCopy(step), Unpooled.EMPTY_BUFFER));
        }
        return Futures.all(steps).thenCompose(all -> {
            int reached =
                    steps.stream().mapToInt(done -> done.join().getEnd()).max().orElseThrow();
            return reached >= step.getLength() ? Futures.done() : repeat(backend, pass, object, step, reached);
        });
    }

    private static List<Range> shortestNeighbours(List<SharedRun> runs) {
        int first = IntStream.range(0, runs.size() - 1)
                .boxed()
                .min(Comparator.comparingLong(i -> lengthOf(runs.get(i)) + lengthOf(runs.get(i + 1))))
                .orElseThrow();
        return runs.subList(first, first + 2).stream()
                .map(Generations::objectsOf)
                .toList();
    }

    private static long lengthOf(SharedRun run) {
        return run.getEnd() - run.getStart();
    }
}
