package io.cairn.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SamplesTest {
    @Test
    void theMedianIsTheMiddleValueOrTheMeanOfTwo() {
        assertThat(Samples.of(7).median()).isEqualTo(7);
        assertThat(Samples.of(900, 1, 5).median()).isEqualTo(5);
        assertThat(Samples.of(4, 1, 900, 2).median()).isEqualTo(3);
    }

    @Test
    void theSpreadIsHalfTheRangeOverTheMedian() {
        assertThat(Samples.of(150, 100, 100).spread()).isEqualTo(0.25);
        assertThat(Samples.of(0, 0).spread()).isZero();
    }

    @Test
    void figuresHaveAtLeastThreeDigits() {
        assertThat(Samples.format(0.04123)).isEqualTo("0.0412");
        assertThat(Samples.format(4.2)).isEqualTo("4.20");
        assertThat(Samples.format(303_456.7)).isEqualTo("303,457");
        assertThat(Samples.format(0)).isEqualTo("0");
    }
}
