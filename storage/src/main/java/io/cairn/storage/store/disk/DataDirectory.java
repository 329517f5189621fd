package io.cairn.storage.store.disk;

import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** The data files, named by number and kept in folders of 4,096 consecutive numbers. Any thread may use it. */
final class DataDirectory {
    private static final int FOLDER_BITS = 12;
    private static final HexFormat HEX = HexFormat.of();

    private final Path root;

    DataDirectory(Path root) {
        this.root = root;
    }

    /** Creates the file if it is missing. The bytes of a lost file then fail their checksums, like any other damage. */
    DataFile open(long id) throws IOException {
        try {
            return DataFile.openOrCreate(id, path(id));
        } catch (NoSuchFileException _) {
            return openInNewFolder(id);
        }
    }

    /** Makes it durable that these files exist, or that they are gone. */
    void syncNames(Collection<Long> ids) throws IOException {
        for (Path folder : existingFoldersOf(ids)) {
            FileIo.syncDirectory(folder);
        }
        if (!ids.isEmpty()) {
            FileIo.syncDirectory(root);
        }
    }

    void remove(Collection<Long> ids) throws IOException {
        for (long id : ids) {
            Files.deleteIfExists(path(id));
        }
        syncNames(ids);
        for (Path folder : existingFoldersOf(ids)) {
            removeIfEmpty(folder);
        }
    }

    /** Removes the files of commits that a crash undid. Only the newest folders need to be listed. */
    void removeAfter(long lastId) throws IOException {
        for (long folder : numbersIn(root)) {
            if (folder >= lastId >>> FOLDER_BITS) {
                remove(numbersIn(folder(folder << FOLDER_BITS)).stream()
                        .filter(id -> id > lastId)
                        .toList());
            }
        }
    }

    private synchronized DataFile openInNewFolder(long id) throws IOException {
        FileIo.createDirectories(folder(id));
        return DataFile.openOrCreate(id, path(id));
    }

    private synchronized void removeIfEmpty(Path folder) throws IOException {
        try {
            Files.delete(folder);
        } catch (DirectoryNotEmptyException _) {
            // It goes with its last file.
        }
    }

    private List<Path> existingFoldersOf(Collection<Long> ids) {
        return ids.stream().map(this::folder).distinct().filter(Files::exists).toList();
    }

    private Path folder(long id) {
        return root.resolve(HEX.toHexDigits(id >>> FOLDER_BITS));
    }

    private Path path(long id) {
        return folder(id).resolve(HEX.toHexDigits(id));
    }

    private static List<Long> numbersIn(Path directory) throws IOException {
        try (Stream<Path> paths = Files.list(directory)) {
            return paths.map(path -> path.getFileName().toString())
                    .filter(name -> name.matches("[0-9a-f]{16}"))
                    .map(HexFormat::fromHexDigitsToLong)
                    .toList();
        }
    }
}
