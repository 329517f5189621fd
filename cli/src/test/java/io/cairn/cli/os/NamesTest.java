package io.cairn.cli.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest {
    @Test
    void anyBytesSurviveAsText() {
        long seed = Long.getLong("seed", 1);
        Random random = new Random(seed);
        for (int i = 0; i < 20_000; i++) {
            byte[] bytes = new byte[random.nextInt(12)];
            random.nextBytes(bytes);
            assertThat(RawText.encode(RawText.decode(bytes)))
                    .as("seed %s", seed)
                    .isEqualTo(bytes);
        }
    }

    @Test
    void whatATerminalWouldActOnIsEscapedAndOtherTextIsNot() {
        String name = "é💀\033[2J\n" + RawText.decode(new byte[] {(byte) 0xFF});
        assertThat(RawText.printable(name)).isEqualTo("é💀\\x1b[2J\\n\\xff");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "/a/ÿ", "Äãº/../a+b %41?#", "./Ã©"})
    void localPathsKeepTheirBytes(String latin1) {
        byte[] bytes = latin1.getBytes(ISO_8859_1);
        assertThat(LocalPaths.bytesOf(LocalPaths.of(bytes))).isEqualTo(bytes);
    }

    @Test
    void linkTargetsKeepTheirSlashes(@TempDir Path directory) throws IOException {
        byte[] target = "a//ÿ/".getBytes(ISO_8859_1);
        assertThat(SymbolicLinks.read(SymbolicLinks.create(directory.resolve("link"), target)))
                .isEqualTo(target);
    }
}
