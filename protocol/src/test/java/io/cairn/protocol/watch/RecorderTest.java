package io.cairn.protocol.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.SlowOperation;
import io.cairn.protocol.wire.TraceStep;
import io.cairn.protocol.wire.TraceStep.Role;
import io.cairn.protocol.wire.Traffic;
import io.netty.channel.EventLoop;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RecorderTest {
    private final EventLoop loop = EventLoops.start("test");
    private final Recorder recorder = new Recorder("disk", loop);
    private final TraceIds ids = new TraceIds();

    @AfterEach
    void stop() {
        EventLoops.stop(loop);
    }

    @Test
    void aStepComesBackAsItWasRecordedAndOnlyItsFirstEndCounts() {
        long id = ids.next();
        Span span = begin(id).aboutObject(1, -2, 3).carrying(4096);
        assertThat(find(id)).singleElement().matches(TraceStep::getRunning);

        span.refused(ErrorCode.ENOSPC);
        span.succeeded();

        assertThat(find(id))
                .singleElement()
                .extracting(
                        step -> step.toBuilder().clearNanos().clearStartMicros().build())
                .isEqualTo(TraceStep.newBuilder()
                        .setId(id)
                        .setUnit("disk")
                        .setRole(Role.HEAD)
                        .setOperation("write")
                        .setUser("alice")
                        .setSubject(-2)
                        .setIndex(3)
                        .setBytes(4096)
                        .setRefusal(ErrorCode.ENOSPC)
                        .build());
    }

    @Test
    void aFloodIsAllCountedButPushesOutNeitherAMarkedStepNorAFailedOne() {
        TraceIds marked = new TraceIds();
        long client = marked.markAll();
        long failed = ids.next();
        long plain = ids.next();
        begin(marked.next()).succeeded();
        begin(failed).refused(ErrorCode.EIO);
        CompletableFuture.runAsync(
                        () -> {
                            for (int i = 0; i < 100_000; i++) {
                                recorder.begin(plain + i, Role.HEAD, "WRITE", "alice")
                                        .carrying(10)
                                        .succeeded();
                            }
                        },
                        loop)
                .join();

        assertThat(find(client)).hasSize(1);
        assertThat(find(failed)).hasSize(1);
        Recorder.Harvest harvest = recorder.harvest(50, 1000).join();
        assertThat(harvest.ordinarySteps()).isEqualTo(50);
        assertThat(harvest.steps().get()).extracting(TraceStep::getId).contains(failed);
        Traffic traffic = harvest.traffic().getRoles(0);
        assertThat(traffic.getRequests()).isEqualTo(100_002);
        assertThat(traffic.getFailures()).isEqualTo(1);
        assertThat(traffic.getBytes()).isEqualTo(1_000_000);
        assertThat(traffic.getLatenciesList().stream().mapToLong(count -> count).sum())
                .isEqualTo(100_002);
        assertThat(recorder.harvest(50, 1000).join().steps().get()).isEmpty();
    }

    @Test
    void aStepIsSlowUntilItEnds() {
        long id = ids.next();
        Span span = begin(id);

        await().untilAsserted(() ->
                assertThat(slow()).extracting(slow -> slow.getStep().getId()).containsExactly(id));
        span.succeeded();

        assertThat(slow()).isEmpty();
    }

    private Span begin(long id) {
        return CompletableFuture.supplyAsync(() -> recorder.begin(id, Role.HEAD, "WRITE", "alice"), loop)
                .join();
    }

    private List<TraceStep> find(long id) {
        return recorder.find(id, 100, Runnable::run).join();
    }

    private List<SlowOperation> slow() {
        return recorder.harvest(0, 0).join().slow();
    }
}
