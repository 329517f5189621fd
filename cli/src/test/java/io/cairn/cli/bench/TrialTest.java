package io.cairn.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;

class TrialTest {
    @Test
    void aNameChoosesAllItsThreadCountsUnlessItGivesOne() {
        assertThat(Trial.select(List.of("Stat", "random_read:16")))
                .extracting(Trial::id)
                .containsExactly("random-read:16", "stat:1", "stat:16");
    }

    @Test
    void anUnknownNameIsRefusedWithTheChoices() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Trial.select(List.of("write:16")))
                .withMessageContainingAll("'write:16'", "write:1,");
    }
}
