package io.cairn.system.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchemaTest {
    @Test
    void noFieldValueOrTableOfVersionOneIsRemovedRenumberedOrRetyped() throws IOException {
        List<String> gone = new ArrayList<>(Files.readAllLines(StoredClusterTest.VERSION_1.resolve(Schema.FILE)));
        assertThat(gone).isNotEmpty();

        List<String> present = Schema.lines();
        Files.write(Files.createDirectories(Path.of("target")).resolve(Schema.FILE), present);

        gone.removeAll(new HashSet<>(present));

        assertThat(gone)
                .as("what version 1 has and the sources lack; docs/formats.md has the rules")
                .isEmpty();
    }
}
