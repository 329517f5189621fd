package io.cairn.cli.copy;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The temporary files of a download, so that none is left if a signal ends it. */
final class UnfinishedFiles {
    private final Set<Path> paths = ConcurrentHashMap.newKeySet();
    private final ReadWriteLock creating = new ReentrantReadWriteLock();
    private boolean abandoned;

    /** Makes the file at a path. */
    @FunctionalInterface
    interface Creation<T> {
        T at(Path path) throws IOException;
    }

    /** A hidden name in the target's directory. It is short, because the target's own may be as long as any can be. */
    static Path nameBeside(Path target) {
        return target.resolveSibling(
                ".cairn-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
    }

    <T> T create(Path temporary, Creation<T> creation) throws IOException {
        creating.readLock().lock();
        try {
            if (abandoned) {
                throw new InterruptedIOException("interrupted");
            }
            T created = creation.at(temporary);
            paths.add(temporary);
            return created;
        } finally {
            creating.readLock().unlock();
        }
    }

    /** Deletes the file, unless it has been renamed. */
    void discard(Path temporary) throws IOException {
        if (paths.contains(temporary)) {
            Files.deleteIfExists(temporary);
            paths.remove(temporary);
        }
    }

    /** Deletes all, and lets no more be created. */
    void abandon() throws IOException {
        creating.writeLock().lock();
        try {
            abandoned = true;
        } finally {
            creating.writeLock().unlock();
        }
        for (Path temporary : paths) {
            discard(temporary);
        }
    }
}
