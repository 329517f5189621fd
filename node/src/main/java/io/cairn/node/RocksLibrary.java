package io.cairn.node;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.rocksdb.NativeLibraryLoader;

/** Loads RocksDB's native code. Left to itself, it would leave a copy in the temporary folder after every kill. */
final class RocksLibrary {
    private RocksLibrary() {}

    /** Unpacks it in a directory that this process has locked, where it has a fixed name, and removes it once loaded. */
    static void load(Path directory) throws IOException {
        NativeLibraryLoader.getInstance().loadLibrary(directory.toString());
        try (DirectoryStream<Path> copies = Files.newDirectoryStream(directory, "librocksdbjni*")) {
            for (Path copy : copies) {
                Files.delete(copy);
            }
        }
    }
}
