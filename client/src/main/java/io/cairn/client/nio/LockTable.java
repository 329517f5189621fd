package io.cairn.client.nio;

import io.cairn.client.RangeLock;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The locks that one file system holds or waits for. Java refuses one that overlaps them, where Cairn would wait. */
final class LockTable {
    private final Set<Held> locks = ConcurrentHashMap.newKeySet();

    record Range(long position, long size, boolean shared) {}

    /** Asks the cluster. It gives nothing if another lock is in the way. */
    interface Request {
        Optional<RangeLock> send() throws IOException;
    }

    Optional<FileLock> take(FileChannel channel, long inode, Range range, Request request) throws IOException {
        Held lock = new Held(channel, inode, range);
        reserve(lock);
        try {
            lock.granted = request.send().orElse(null);
            return lock.granted == null ? Optional.empty() : Optional.of(lock);
        } finally {
            if (lock.granted == null) {
                locks.remove(lock);
            }
        }
    }

    /** Closing the file has released them. */
    void forget(FileChannel channel) {
        locks.removeIf(lock -> channel.equals(lock.channel()));
    }

    private synchronized void reserve(Held wanted) {
        if (locks.stream()
                .anyMatch(lock -> lock.inode == wanted.inode && lock.overlaps(wanted.position(), wanted.size()))) {
            throw new OverlappingFileLockException();
        }
        locks.add(wanted);
    }

    private final class Held extends FileLock {
        final long inode;
        volatile @Nullable RangeLock granted;

        Held(FileChannel channel, long inode, Range range) {
            super(channel, range.position(), range.size(), range.shared());
            this.inode = inode;
        }

        @Override
        public boolean isValid() {
            return locks.contains(this);
        }

        @Override
        public void release() throws IOException {
            if (!channel().isOpen()) {
                throw new ClosedChannelException();
            }
            Objects.requireNonNull(granted).close();
            locks.remove(this);
        }
    }
}
