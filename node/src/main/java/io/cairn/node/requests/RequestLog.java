package io.cairn.node.requests;

import io.cairn.node.log.RotatingLog;
import io.cairn.protocol.Limits;
import io.cairn.protocol.watch.Recorder;
import io.cairn.protocol.watch.Recorders;
import io.cairn.protocol.watch.TraceIds;
import io.cairn.protocol.wire.TraceStep;
import io.cairn.protocol.wire.WatchReply;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Gathers what the units have recorded, and writes as much of it as the disk should bear. It belongs to one loop. */
public final class RequestLog implements AutoCloseable {
    private static final RotatingLog.Shape SHAPE = new RotatingLog.Shape(16, 4 << 20, false);

    private final Allowance ordinary = new Allowance();
    private final Allowance notable = new Allowance();

    /** When each unit that has yet to hand over its harvest was asked for it. */
    private final Map<Recorder, Long> askedAt = new HashMap<>();

    private final String node;
    private final Recorders recorders;
    private final Executor loop;
    private final TrafficHistory traffic;
    private final SlowOperations slow;
    private final RotatingLog<TraceStep> log;

    public RequestLog(
            String node,
            Path directory,
            Recorders recorders,
            Executor loop,
            TrafficHistory traffic,
            SlowOperations slow) {
        this.node = node;
        this.recorders = recorders;
        this.loop = loop;
        this.traffic = traffic;
        this.slow = slow;
        this.log = new RotatingLog<>(directory.resolve("requests"), SHAPE, TraceStep.parser(), TraceStep::getId);
    }

    /** Call it once a second. It completes when all units have answered. */
    public CompletableFuture<Void> harvest() {
        traffic.endSecond();
        ordinary.addSecond();
        notable.addSecond();
        List<Recorder> units = recorders.all();
        askedAt.keySet().retainAll(units);
        slow.retain(units);
        List<CompletableFuture<?>> answers = new ArrayList<>();
        long now = System.nanoTime();
        for (Recorder unit : units) {
            Long waitingSince = askedAt.putIfAbsent(unit, now);
            if (waitingSince == null) {
                answers.add(unit.harvest(ordinary.shareOf(units.size()), notable.shareOf(units.size()))
                        .whenCompleteAsync((_, _) -> askedAt.remove(unit), loop)
                        .thenAcceptAsync(harvest -> take(unit, harvest), loop));
            } else {
                slow.stuck(unit, now - waitingSince);
            }
        }
        return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new));
    }

    /** This node's steps of a request or a client. If the disk or a unit does not answer, the node counts as silent. */
    public CompletableFuture<WatchReply> trace(long id) {
        StepWindow window = new StepWindow();
        List<CompletableFuture<?>> searches = new ArrayList<>();
        searches.add(log.scan(logged -> TraceIds.matches(id, logged), window::add));
        for (Recorder unit : recorders.all()) {
            searches.add(unit.find(id, Limits.STEPS_PER_TRACE, loop)
                    .orTimeout(2, TimeUnit.SECONDS)
                    .thenAccept(steps -> steps.forEach(window::add)));
        }
        return CompletableFuture.allOf(searches.toArray(CompletableFuture<?>[]::new))
                .handle((_, failure) -> WatchReply.newBuilder()
                        .addAllSteps(window.steps().stream()
                                .map(step -> step.toBuilder().setNode(node).build())
                                .toList())
                        .addAllSilent(failure == null ? List.of() : List.of(node))
                        .build());
    }

    @Override
    public void close() {
        log.close();
    }

    private void take(Recorder unit, Recorder.Harvest harvest) {
        traffic.add(harvest.traffic());
        slow.update(unit, harvest.slow());
        if (harvest.ordinarySteps() + harvest.notableSteps() > 0) {
            ordinary.spend(harvest.ordinarySteps());
            notable.spend(harvest.notableSteps());
            log.append(harvest.steps());
        }
    }
}
