package io.cairn.cli.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ModeChangeTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            640      | 777  | false | 640
            04755    | 0    | false | 4755
            u+x,go-r | 644  | false | 700
            +w       | 444  | false | 644
            =r       | 4777 | false | 444
            a+X      | 644  | false | 644
            a+X      | 744  | false | 755
            a+X      | 600  | true  | 711
            go=u     | 750  | false | 777
            go=      | 755  | false | 700
            u-w+s,+t | 755  | true  | 5555
            """)
    void modesChangeAsChmodChangesThem(String change, String before, boolean directory, String after) {
        int mode = ModeChange.parse(change).apply(Integer.parseInt(before, 8), directory);
        assertThat(Integer.toOctalString(mode)).isEqualTo(after);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "8", "17777", "u", "u+z", "u+x,", "g=uo"})
    void whatIsNoModeIsRefused(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> ModeChange.parse(text));
    }
}
