package io.cairn.consensus.disk;

import io.cairn.consensus.Export;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.BiPredicate;
import org.apache.ratis.util.FileUtils;

/** A checkpoint of its own. It shares table files with the store by hard links, and outlives the store if need be. */
public final class RocksExport implements Export {
    /** Table 0 is the member's own. */
    private static final byte[] FIRST_KEY = {1};

    private final Path directory;
    private final RocksOptions options = new RocksOptions();
    private final RocksStore copy;

    /** Replaces whatever is in the directory. */
    public RocksExport(RocksStore store, Path directory) throws IOException {
        this.directory = directory;
        this.copy = new RocksStore(directory.resolve("state"), options, _ -> {});
        try {
            Directories.recreate(directory);
            store.checkpointTo(directory.resolve("checkpoint"));
            copy.restore(directory.resolve("checkpoint"));
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    @Override
    public void scan(byte[] after, BiPredicate<byte[], byte[]> visitor) {
        copy.scan(after.length == 0 ? FIRST_KEY : Arrays.copyOf(after, after.length + 1), null, visitor);
    }

    @Override
    public void close() throws IOException {
        copy.close();
        options.close();
        FileUtils.deleteFully(directory);
    }
}
