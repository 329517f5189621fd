package io.cairn.system.release;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The release archive that this build has made. */
final class Archive {
    static final String VERSION = readVersion();
    static final Path FILE = Path.of("../cli/target/cairn-" + VERSION + ".tar.gz")
            .toAbsolutePath()
            .normalize();

    private Archive() {}

    private static String readVersion() {
        try {
            return Files.readString(Path.of("../pom.xml")).split("</?version>", 3)[1];
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void require() {
        if (Files.notExists(FILE)) {
            skip("It needs " + FILE + ", which 'mvn package' makes.");
        }
    }

    /** Nothing may be skipped in CI. */
    static void skip(String reason) {
        if ("true".equals(System.getenv("CI"))) {
            throw new AssertionError(reason);
        }
        abort(reason);
    }
}
