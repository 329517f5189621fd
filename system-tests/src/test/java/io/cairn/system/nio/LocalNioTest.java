package io.cairn.system.nio;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

/** Shows that the suite asks for what Linux does. */
class LocalNioTest extends NioSuite {
    @TempDir
    Path temporary;

    @Override
    Path newDirectory() throws IOException {
        return temporary.toRealPath();
    }
}
