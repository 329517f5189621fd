package io.cairn.protocol.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TraceIdsTest {
    @Test
    void aPrintedIdFindsItsRequestWhetherOrNotItWasMarked() {
        TraceIds ids = new TraceIds();
        long first = ids.next();
        long client = ids.markAll();
        long second = ids.next();

        assertThat(TraceIds.format(second)).isEqualTo(TraceIds.format(client) + "-2");
        assertThat(TraceIds.matches(TraceIds.parse(TraceIds.format(second)), second))
                .isTrue();
        assertThat(TraceIds.matches(TraceIds.parse(TraceIds.format(second)), first))
                .isFalse();
        assertThat(TraceIds.matches(client, first)).isTrue();
        assertThat(TraceIds.matches(client, second)).isTrue();
        assertThat(TraceIds.matches(client ^ 1L << 40, first)).isFalse();
    }

    @Test
    void caseAndSpacesDoNotMatter() {
        assertThat(TraceIds.format(TraceIds.parse(" FF3A61C2-17\r\n"))).isEqualTo("ff3a61c2-17");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "9f3a", "9f3a61c2-", "9f3a61c2-2147483648", "9f3a61g2", "9f3a61c2-1-1"})
    void anythingElseIsRefusedWithAnExample(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TraceIds.parse(text))
                .withMessageContaining("such as");
    }
}
