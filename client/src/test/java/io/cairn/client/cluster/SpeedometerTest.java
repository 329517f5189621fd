package io.cairn.client.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class SpeedometerTest {
    private static final long MILLI = 1_000_000;

    private record Call(Speedometer.Start start, int bytes, long answeredAt) {}

    private final Speedometer meter = new Speedometer();
    private long now;

    @Test
    void aLinkThatIsNeverTimedHoldsNothingBack() {
        assertThat(meter.pace()).isEqualTo(Pace.FULL);
    }

    @Test
    void aSlowLinkGetsSmallSlicesAndHalfASecondOfThem() {
        assertThat(stream(12_000_000, 50 * MILLI, 200 << 20)).isGreaterThan(0.98);
        assertThat(meter.pace().sliceBytes()).isEqualTo(256 << 10);
        assertThat(meter.pace().windowBytes()).isBetween(5_500_000, 6_500_000);
    }

    @Test
    void aFastLinkSoonGetsTheFullPaceThoughItsDisksAreSlowToSync() {
        stream(1_000_000_000, 30 * MILLI, 100 << 20);
        assertThat(meter.pace()).isEqualTo(Pace.FULL);
    }

    @Test
    void thePaceFollowsALinkThatChanges() {
        stream(1_000_000_000, MILLI, 100 << 20);
        stream(3_000_000, MILLI, 100 << 20);
        assertThat(meter.pace().windowBytes()).isEqualTo(Pace.SLOWEST.windowBytes());
        stream(1_000_000_000, MILLI, 10 << 20);
        assertThat(meter.pace()).isEqualTo(Pace.FULL);
    }

    @Test
    void neitherSmallCallsNorOnePauseSlowAFastLink() {
        stream(1_000_000_000, MILLI, 100 << 20);
        for (int i = 0; i < 100; i++) {
            call(4096, 5 * MILLI);
        }
        call(4 << 20, 3000 * MILLI);
        assertThat(meter.pace()).isEqualTo(Pace.FULL);
    }

    private void call(int bytes, long nanos) {
        Speedometer.Start start = meter.start(now);
        now += nanos;
        meter.finish(start, bytes, now);
    }

    /** Sends as the pace allows, and gives the share of the link that this used. */
    private double stream(long bytesPerSecond, long latency, long total) {
        Queue<Call> calls = new ArrayDeque<>();
        long began = now;
        long linkFreeAt = now;
        long sent = 0;
        long landed = 0;
        while (landed < total) {
            while (sent < total && meter.pace().admits(calls.size(), sent - landed)) {
                int bytes = meter.pace().sliceBytes();
                linkFreeAt = Math.max(linkFreeAt, now) + 1000 * MILLI * bytes / bytesPerSecond;
                calls.add(new Call(meter.start(now), bytes, linkFreeAt + latency));
                sent += bytes;
            }
            Call call = calls.remove();
            now = call.answeredAt();
            meter.finish(call.start(), call.bytes(), now);
            landed += call.bytes();
        }
        return landed * 1e9 / (now - began) / bytesPerSecond;
    }
}
