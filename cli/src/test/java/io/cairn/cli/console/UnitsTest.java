package io.cairn.cli.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource({"4096, 4096", "64M, 67108864", "64MiB, 67108864", "64 mb, 67108864", "1.5g, 1610612736", "7B, 7"})
    void sizesAreInBinaryUnitsOfAnyCase(String text, long bytes) {
        assertThat(Units.parseSize(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "M", "-1", "1X", "1Mi", "1.", "8E"})
    void whatIsNoSizeIsRefusedByName(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Units.parseSize(text))
                .withMessageContaining("'" + text + "'");
    }

    @ParameterizedTest
    @CsvSource({
        "30s, PT30S",
        "10m, PT10M",
        "3D, PT72H",
        "1.5h, PT90M",
        "250ms, PT0.25S",
        "5, PT5S",
        "1h30m, PT90M",
        "7 days, P7D",
        "1w 1d, P8D",
        "10min, PT10M"
    })
    void durationsHaveAUnitOrAreSeconds(String text, Duration duration) {
        assertThat(Units.parseDuration(text)).isEqualTo(duration);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "soon", "-1s", "1h30", "1month", "1s!", "999999999d"})
    void whatIsNoDurationIsRefused(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> Units.parseDuration(text));
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "1023, 1023", "1024, 1.0K", "1025, 1.1K", "10239, 10K", "1048575, 1.0M", "5368709120, 5.0G"})
    void shortSizesRoundUpAsCoreutilsDo(long bytes, String text) {
        assertThat(Units.shortSize(bytes)).isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource({
        "12M/s, 12582912",
        "12mb/s, 12582912",
        "12MBps, 12582912",
        "100Mb/s, 12500000",
        "100 Mbps, 12500000",
        "1gbit, 125000000",
        "2.5Gbit/s, 312500000",
        "1bit, 1"
    })
    void speedsAreInBytesOrInDecimalBits(String text, long bytes) {
        assertThat(Units.parseSpeed(text)).isEqualTo(bytes);
    }

    @Test
    void progressHasABarOnlyOnceTheTotalIsKnown() {
        assertThat(Progress.line(2048, 0, 0, Duration.ofSeconds(2))).isEqualTo("2.0 KiB  1.0 KiB/s");
        assertThat(Progress.line(2048, 8192, 3, Duration.ofSeconds(2)))
                .isEqualTo("[#####---------------]  25%  2.0 KiB of 8.0 KiB  1.0 KiB/s  3 files");
    }
}
