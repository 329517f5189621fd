package io.cairn.bench.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.cairn.bench.rig.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TreeCopyTest {
    @TempDir
    Path scratch;

    private Site site;
    private SourceTree tree;
    private Path directory;
    private TreeCopy copy;
    private int drops;

    @BeforeEach
    void unpack() throws Exception {
        site = new Site(scratch, 0);
        tree = SourceTree.generate(site, 60);
        directory = Files.createDirectory(scratch.resolve("copy"));
        copy = new TreeCopy(tree, site, directory, () -> drops++);
        copy.untar();
    }

    @Test
    void aFaithfulCopyPassesEveryToolWithTheCachesDroppedBeforeEach() throws Exception {
        copy.verify();
        copy.list();
        copy.search();
        copy.remove();

        assertThat(directory).doesNotExist();
        assertThat(drops).isEqualTo(5);
    }

    @Test
    void aLostFileIsNoticed() throws Exception {
        Files.delete(firstFile());

        assertThatIOException().isThrownBy(copy::list).withMessageContaining("59 files, but 60");
        assertThatIOException().isThrownBy(copy::search).withMessageContaining("5 matching lines, but 6");
    }

    @Test
    void aChangedByteIsNoticed() throws Exception {
        Path file = firstFile();
        var modified = Files.getLastModifiedTime(file);
        Files.writeString(file, Files.readString(file).replaceFirst(" ", "!"));
        Files.setLastModifiedTime(file, modified);

        assertThatIOException().isThrownBy(copy::verify).withMessageContaining("Contents differ");
    }

    @Test
    void everyRunGetsTheSameTree() throws Exception {
        assertThat(SourceTree.generate(site, 60).bytes()).isEqualTo(tree.bytes());
    }

    private Path firstFile() throws IOException {
        try (Stream<Path> paths = Files.walk(directory)) {
            return paths.filter(path -> path.endsWith("Source0.java"))
                    .findFirst()
                    .orElseThrow();
        }
    }
}
