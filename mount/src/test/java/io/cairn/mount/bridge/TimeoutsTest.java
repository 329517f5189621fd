package io.cairn.mount.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class TimeoutsTest {
    private static final long SECOND = 1_000_000_000;
    private static final long SLACK = Timeouts.SLACK.toNanos();

    private long now = Long.MAX_VALUE - SECOND / 2;
    private final Timeouts timeouts = new Timeouts(Duration.ofSeconds(1), () -> now);

    @Test
    void aTimeOutEndsWithinTheLease() {
        assertThat(timeouts.grant(1, now + 5 * SECOND)).isEqualTo(SECOND);
        assertThat(timeouts.grant(2, now + SECOND / 2)).isEqualTo(SECOND / 2 - SLACK);
        assertThat(timeouts.remaining(2)).isEqualTo(SECOND / 2);
        assertThat(timeouts.grant(3, now + SLACK)).isZero();
        assertThat(timeouts.remaining(3)).isZero();
    }

    @Test
    void aShorterTimeOutDoesNotHideALongerOne() {
        timeouts.grant(1, now + 5 * SECOND);
        timeouts.grant(1, now + SECOND / 2);
        now += SECOND;
        assertThat(timeouts.remaining(1)).isEqualTo(SLACK);
        now += SLACK;
        assertThat(timeouts.remaining(1)).isZero();
    }
}
