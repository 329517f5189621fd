package io.cairn.cli.records;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the tables, a slash stands for a newline. */
class PortionTest {
    @ParameterizedTest
    @CsvSource({
        "a/b/c/, 2, b/c/",
        "a/b/c, 2, b/c",
        "a/b/c/, -1, c/",
        "a/b/c/, 0, ''",
        "a/b/c/, 1K, a/b/c/",
        "///, 2, //",
        "/a, 1, a",
        "'', 3, ''",
        "a/b/c/, +2, b/c/",
        "a/b/c/, +0, a/b/c/",
        "a/b/c/, +9, ''"
    })
    void linesAreCountedAsCoreutilsDoes(String file, String count, String printed) throws IOException {
        assertThat(tail(file, "", Portion.parse(true, count))).isEqualTo(printed);
    }

    @ParameterizedTest
    @CsvSource({"abcd, 3, bcd", "abcd, 0, ''", "abcd, 9, abcd", "abcd, +1, abcd", "abcd, +4, d", "abcd, +9, ''"})
    void bytesAreCountedAsCoreutilsDoes(String file, String count, String printed) throws IOException {
        assertThat(tail(file, "", Portion.parse(false, count))).isEqualTo(printed);
    }

    @Test
    void aStartThatIsYetToComeIsWaitedFor() throws IOException {
        assertThat(tail("a/", "b/c/", Portion.parse(true, "+3"))).isEqualTo("c/");
        assertThat(tail("ab", "cde", Portion.parse(false, "+4"))).isEqualTo("de");
    }

    @Test
    void aNewlineIsFoundOnEitherSideOfAPiecesBorder() throws IOException {
        for (int length = Portion.PIECE_BYTES - 2; length <= Portion.PIECE_BYTES + 2; length++) {
            String last = "x".repeat(length) + "/";
            assertThat(tail("a/b/" + last, "", Portion.parse(true, "2"))).isEqualTo("b/" + last);
        }
    }

    @Test
    void aCountThatIsNoNumberIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Portion.parse(true, "ten"))
                .withMessageContaining("'ten' is not a number of lines");
    }

    private static String tail(String file, String appended, Portion portion) throws IOException {
        byte[] bytes = (file + appended).replace('/', '\n').getBytes(US_ASCII);
        long start = portion.start((target, at) -> target.put(bytes, (int) at, target.remaining()), file.length());
        ByteBuffer rest = ByteBuffer.wrap(bytes).position((int) start);
        portion.skip(rest, portion.toSkipFrom(start));
        return US_ASCII.decode(rest).toString().replace('\n', '/');
    }
}
