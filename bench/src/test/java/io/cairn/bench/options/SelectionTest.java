package io.cairn.bench.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;

class SelectionTest {
    private static final List<String> KNOWN = List.of("read:1", "random-read:1", "random-read:16", "rm");

    @Test
    void aNameChoosesAllItsThreadCountsUnlessItGivesOne() {
        assertThat(chosenBy("random_read", "rm")).containsExactly("random-read:1", "random-read:16", "rm");
        assertThat(chosenBy("random-read:1")).containsExactly("random-read:1");
        assertThat(chosenBy()).isEqualTo(KNOWN);
    }

    @Test
    void aNameOfAnotherTableIsRefusedWithTheChoices() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> chosenBy("stat"))
                .withMessageContainingAll("'stat'", "random-read:16, rm");
    }

    private static List<String> chosenBy(String... names) {
        return KNOWN.stream().filter(new Selection(List.of(names), KNOWN)::has).toList();
    }
}
