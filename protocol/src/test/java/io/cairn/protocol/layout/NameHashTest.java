package io.cairn.protocol.layout;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NameHashTest {
    /** If this fails, the names in existing split directories can no longer be found. */
    @ParameterizedTest
    @CsvSource({
        "a, 1, 21",
        "b, 1, 36",
        "12345678, 1, 44",
        "123456789, 1, 20",
        "part-00000.parquet, 1, 38",
        "größe, 1, 6",
        "x, 255, 54"
    })
    void slicesAreFrozen(String text, int times, int slice) {
        assertThat(NameHash.sliceOf(ByteString.copyFromUtf8(text.repeat(times))))
                .isEqualTo(slice);
    }

    @ParameterizedTest
    @ValueSource(strings = {"%d", "part-%05d.parquet", "%08x-with-a-long-common-ending"})
    void numberedNamesSpreadEvenly(String pattern) {
        int[] counts = new int[NameHash.SLICES];
        for (int i = 0; i < 400 * NameHash.SLICES; i++) {
            counts[NameHash.sliceOf(ByteString.copyFromUtf8(pattern.formatted(i)))]++;
        }
        assertThat(Arrays.stream(counts)).allMatch(count -> count > 320 && count < 480);
    }
}
