package io.cairn.cli.records;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LinesTest {
    @Test
    void linesKeepEveryByteAndTheLastGetsANewline() throws IOException {
        String longLine = "x".repeat(200_000) + "\n";

        assertThat(split("a\r\n\n\0\377\n" + longLine + "last", longLine.length()))
                .containsExactly("a\r\n", "\n", "\0\377\n", longLine, "last\n");
        assertThat(split("", 10)).isEmpty();
    }

    @Test
    void theLimitCountsTheNewlineEvenIfItIsAdded() throws IOException {
        assertThat(split("123\n123", 4)).containsExactly("123\n", "123\n");
        assertThatThrownBy(() -> split("1234\n", 4)).hasMessageContaining("at most 4 bytes");
        assertThatThrownBy(() -> split("1234", 4)).hasMessageContaining("at most 4 bytes");
    }

    @Test
    void neitherALineNorItsRefusalWaitsForMoreInput() throws IOException {
        InputStream silent = new InputStream() {
            @Override
            public int read() {
                return read(new byte[1], 0, 1);
            }

            @Override
            public int read(byte[] bytes, int offset, int length) {
                throw new AssertionError("this would block");
            }
        };
        Lines lines = new Lines(new SequenceInputStream(stream("a\ntoo long"), silent), 4, () -> {});

        assertThat(lines.next()).asString(ISO_8859_1).isEqualTo("a\n");
        assertThatThrownBy(lines::next).hasMessageContaining("at most 4 bytes");
    }

    @Test
    void aLineThatASignalCutShortIsNotCompleted() throws IOException {
        Lines lines = new Lines(stream("whole\nhal"), 100, () -> {
            throw new InterruptedIOException();
        });

        assertThat(lines.next()).asString(ISO_8859_1).isEqualTo("whole\n");
        assertThatThrownBy(lines::next).isInstanceOf(InterruptedIOException.class);
    }

    private static List<String> split(String text, int maxBytes) throws IOException {
        Lines lines = new Lines(stream(text), maxBytes, () -> {});
        List<String> all = new ArrayList<>();
        for (byte[] line = lines.next(); line != null; line = lines.next()) {
            all.add(new String(line, ISO_8859_1));
        }
        return all;
    }

    private static InputStream stream(String text) {
        return new ByteArrayInputStream(text.getBytes(ISO_8859_1));
    }
}
