package io.cairn.protocol.layout;

import static io.cairn.protocol.layout.ExtentTest.layout;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.protocol.CairnException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutsTest {
    @ParameterizedTest
    @CsvSource({"65536, 0, 0", "65536, 1048576, 1", "196608, 65536, 256", "838860800, 838860800, 2"})
    void layoutsAtTheLimitsAreValid(int objectSize, int unit, int count) {
        assertThatCode(() -> Layouts.check(layout(objectSize, unit, count))).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0          | 0      | 0   | the object size must be a multiple of 64 KiB, from that up to 800 MiB, not 0 bytes
            102400     | 0      | 0   | not 100 KiB
            1073741824 | 0      | 0   | not 1024 MiB
            -65536     | 0      | 0   | the object size must be
            65536      | 0      | 2   | the stripe unit must be a multiple of 64 KiB
            1048576    | 196608 | 2   | the stripe unit (192 KiB) must divide the object size (1 MiB)
            65536      | 65536  | 257 | the stripe count must be from 1 to 256, not 257
            65536      | 65536  | -1  | not 4294967295
            """)
    void anInvalidLayoutIsRefusedWithItsRule(int objectSize, int unit, int count, String message) {
        assertThatThrownBy(() -> Layouts.check(layout(objectSize, unit, count)))
                .isInstanceOf(CairnException.class)
                .hasMessageContaining(message);
    }
}
