package io.cairn.protocol.layout;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.wire.Range;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RangesTest {
    @Test
    void rangesAgreeWithABitSet() {
        Random random = new Random(1);
        BitSet model = new BitSet();
        List<Range> set = List.of();
        for (int step = 0; step < 10_000; step++) {
            int start = random.nextInt(100);
            int end = start + random.nextInt(10);
            assertThat(Ranges.covers(set, start, end)).isEqualTo(model.nextClearBit(start) >= end);
            boolean add = random.nextBoolean();
            model.set(start, end, add);
            set = add ? Ranges.plus(set, Ranges.of(start, end)) : Ranges.minus(set, Ranges.of(start, end));
            assertThat(set).isEqualTo(runsOf(model));
        }
    }

    private static List<Range> runsOf(BitSet bits) {
        List<Range> runs = new ArrayList<>();
        for (int start = bits.nextSetBit(0); start >= 0; start = bits.nextSetBit(bits.nextClearBit(start))) {
            runs.add(Ranges.of(start, bits.nextClearBit(start)));
        }
        return runs;
    }
}
