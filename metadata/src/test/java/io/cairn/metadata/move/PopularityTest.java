package io.cairn.metadata.move;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.protobuf.ByteString;
import io.cairn.metadata.state.Place;
import java.time.Duration;
import java.util.function.IntToLongFunction;
import org.junit.jupiter.api.Test;

class PopularityTest {
    private static final int RATE = 20_480;

    private long now;
    private final Popularity popularity = new Popularity(() -> now);

    @Test
    void aRepeatingPatternOfCallsIsMeasuredFairly() {
        run(20, call -> call % 4 == 0 ? 1 : 2);
        assertThat(popularity.rateIn(1)).isCloseTo(RATE / 4.0, withinPercentage(15));
        assertThat(popularity.rateIn(2)).isCloseTo(RATE * 3 / 4.0, withinPercentage(15));
    }

    @Test
    void aDirectoryCoolsWithinSeconds() {
        run(10, _ -> 1);
        run(8, _ -> 2);
        assertThat(popularity.rateIn(1)).isBetween(1.0, RATE / 10.0);
        run(10, _ -> 2);
        assertThat(popularity.rateIn(1)).isZero();
    }

    @Test
    void memoryDoesNotGrowWithTheDirectories() {
        run(1, call -> call);
        assertThat(popularity.samples()).hasSize(Popularity.MAX_SAMPLES);
    }

    private void run(int seconds, IntToLongFunction directoryOfCall) {
        for (int second = 0; second < seconds; second++) {
            for (int call = 0; call < RATE; call++) {
                now += Duration.ofSeconds(1).toNanos() / RATE;
                if (popularity.count()) {
                    popularity.note(new Place(directoryOfCall.applyAsLong(call), ByteString.EMPTY));
                }
            }
            popularity.tick();
        }
    }
}
