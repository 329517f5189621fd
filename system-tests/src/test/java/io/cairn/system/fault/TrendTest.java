package io.cairn.system.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TrendTest {
    @Test
    void aLeakIsNotFlatEvenIfItStartsLate() {
        assertThat(isFlat(time -> 100 + 2 * time)).isFalse();
        assertThat(isFlat(time -> time < 20 ? 100 : 120)).isFalse();
    }

    @Test
    void aCacheThatFillsAndASpikeAreFlat() {
        assertThat(isFlat(time -> Math.min(10 * time, 100))).isTrue();
        assertThat(isFlat(time -> time == 29 ? 1000 : 100)).isTrue();
    }

    private static boolean isFlat(LongUnaryOperator figure) {
        return Trend.of(LongStream.range(0, 30).map(figure).boxed().toList()).isFlat(4);
    }
}
