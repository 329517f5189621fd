package io.cairn.cli.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest {
    private static final Instant NOW = Instant.parse("2027-02-01T12:00:00Z");
    private static final ZoneId PARIS = ZoneId.of("Europe/Paris");

    @ParameterizedTest
    @CsvSource({
        "10m, 2027-02-01T11:50:00Z",
        "1.5D, 2027-01-31T00:00:00Z",
        "2027-01-31, 2027-01-30T23:00:00Z",
        "2027-01-31 09:30, 2027-01-31T08:30:00Z",
        "2027-01-31t09:30:15.5z, 2027-01-31T09:30:15.5Z",
        "2027-01-31T09:30:00-05:00, 2027-01-31T14:30:00Z"
    })
    void sinceIsAnAgeOrATime(String text, Instant expected) {
        assertThat(Times.parseSince(text, NOW, PARIS)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"yesterday", "2027-13-01", "-5m"})
    void anythingElseIsRefusedWithAnExample(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Times.parseSince(text, NOW, PARIS))
                .withMessageContaining("such as 10m");
    }
}
