package io.cairn.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cairn.cli.console.Console;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

class FailuresTest {
    private static final CommandLine CAIRN = Main.parser(new Console(), Commands.ALL);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            lss                 | 'lss' is not a command. Did you mean 'ls'?
            stop                | 'stop' is not a command. Did you mean 'down'?
            touch /a            | 'touch' is not a command.
            user del bob        | 'del' is not a command of 'user'. It has add, ls, revoke.
            status --jsno       | '--jsno' is not an option. Did you mean '--json'?
            locate /a /b        | '/b' is one argument too many.
            up --nodes three    | invalid value for option '--nodes': 'three' is not a whole number
            """)
    void aMistakeIsNamedWithWhatWasLikelyMeant(String line, String message) {
        ParameterException mistake =
                catchThrowableOfType(ParameterException.class, () -> CAIRN.parseArgs(line.split(" ")));

        assertThat(Failures.describe(mistake)).isEqualTo(message);
    }
}
