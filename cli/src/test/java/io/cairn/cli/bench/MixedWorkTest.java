package io.cairn.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MixedWorkTest {
    @Test
    void everyDoublingOfTheSizeHasAboutAsManyFilesInEveryRun() {
        List<Long> sizes = MixedWork.sizesUpTo(1 << 25);

        assertThat(sizes).isEqualTo(MixedWork.sizesUpTo(1 << 25));
        for (long size = 1; size < 1 << 25; size *= 2) {
            long least = size;
            assertThat(sizes)
                    .filteredOn(each -> each >= least && each < 2 * least)
                    .hasSizeBetween(4, 7);
        }
    }
}
