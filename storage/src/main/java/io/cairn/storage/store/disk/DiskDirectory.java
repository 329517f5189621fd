package io.cairn.storage.store.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The directory of one disk, formatted and locked. */
final class DiskDirectory implements Closeable {
    private static final String LOCK = "lock";
    private static final String SUPERBLOCK = "superblock";
    /** Written first and renamed last, which tells an interrupted format from a disk that has lost its superblock. */
    private static final String UNFINISHED_SUPERBLOCK = "superblock.new";

    private final Path root;
    private final FileChannel lock;

    private DiskDirectory(Path root, FileChannel lock) {
        this.root = root;
        this.lock = lock;
    }

    static DiskDirectory lock(Path root) throws IOException {
        if (!Files.isDirectory(root)) {
            FileIo.createDirectories(root);
        }
        refuseIfForeign(root);
        FileChannel lock = FileIo.openOrCreate(root.resolve(LOCK));
        if (!tryLock(lock)) {
            lock.close();
            throw new IOException(root + " is in use by another Cairn node. Stop that node, or use another directory.");
        }
        return new DiskDirectory(root, lock);
    }

    /** Reads the superblock, formatting the directory first if it has none. */
    Superblock readOrFormat() throws IOException {
        if (!Files.exists(root.resolve(SUPERBLOCK))) {
            format();
        }
        Superblock superblock = Superblock.read(root.resolve(SUPERBLOCK));
        for (Path part : List.of(index(), data(), journal(0), journal(1))) {
            if (!Files.exists(part)) {
                throw new DamagedDiskException(part, "it is missing");
            }
        }
        for (Path journal : List.of(journal(0), journal(1))) {
            if (!Superblock.read(journal).equals(superblock)) {
                throw new DamagedDiskException(journal, "it belongs to another disk");
            }
        }
        return superblock;
    }

    Path index() {
        return root.resolve("index");
    }

    Path data() {
        return root.resolve("data");
    }

    /** Generations take turns in two files. */
    Path journal(long generation) {
        return root.resolve("journal-" + generation % 2);
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private void format() throws IOException {
        Superblock superblock = Superblock.random();
        superblock.write(root.resolve(UNFINISHED_SUPERBLOCK));
        FileIo.syncDirectory(root);
        superblock.write(journal(0));
        superblock.write(journal(1));
        FileIo.createDirectories(data());
        FileIo.createDirectories(index());
        Index.open(index(), true).close();
        FileIo.syncDirectory(root);
        Files.move(root.resolve(UNFINISHED_SUPERBLOCK), root.resolve(SUPERBLOCK), StandardCopyOption.ATOMIC_MOVE);
        FileIo.syncDirectory(root);
        FileIo.syncDirectory(root.resolve(".."));
    }

    private static void refuseIfForeign(Path root) throws IOException {
        try (Stream<Path> paths = Files.list(root)) {
            List<String> names =
                    paths.map(path -> path.getFileName().toString()).toList();
            boolean empty = Set.of(LOCK, "lost+found").containsAll(names);
            if (!empty && !names.contains(SUPERBLOCK) && !names.contains(UNFINISHED_SUPERBLOCK)) {
                throw new IOException(root + " is not empty and has no Cairn superblock. Nothing was changed. "
                        + "Use an empty directory for a new disk.");
            }
        }
    }

    private static boolean tryLock(FileChannel lock) throws IOException {
        try {
            return lock.tryLock() != null;
        } catch (OverlappingFileLockException _) {
            return false;
        }
    }
}
