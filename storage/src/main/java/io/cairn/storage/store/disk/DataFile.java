package io.cairn.storage.store.disk;

import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.transport.FileSlice;
import io.netty.buffer.ByteBuf;
import io.netty.channel.FileRegion;
import io.netty.util.AbstractReferenceCounted;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An open pack or object file. Any thread may use it, and the last to release it closes it. */
final class DataFile extends AbstractReferenceCounted {
    private static final Logger LOG = LoggerFactory.getLogger(DataFile.class);
    private static final int PROBE_DISTANCE = 256 << 10;

    private record Deferred(long position, ByteBuf data) {}

    private final long id;
    private final FileChannel channel;
    // Netty sends only from a channel, and a channel hides its descriptor, so the file is open twice.
    private final int fd;
    /** A write leaves this queue only once it is in the file. */
    private final Queue<Deferred> deferred = new ConcurrentLinkedQueue<>();

    private boolean nameSynced;

    private DataFile(long id, FileChannel channel, int fd) {
        this.id = id;
        this.channel = channel;
        this.fd = fd;
    }

    static DataFile openOrCreate(long id, Path path) throws IOException {
        FileChannel channel = FileIo.openOrCreate(path);
        try {
            return new DataFile(id, channel, Linux.open(path));
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    long id() {
        return id;
    }

    void write(long position, ByteBuffer... sources) throws IOException {
        long at = position;
        for (ByteBuffer source : sources) {
            at = FileIo.write(channel, at, source);
        }
    }

    /**
     * Writes past the page cache, which spares a copy but waits for the device. So the write is left to the first
     * thread that syncs or reads this file. Takes over the data.
     */
    void writeLater(long position, ByteBuf data) {
        deferred.add(new Deferred(position, data));
    }

    /** While it has, no other instance shows all of the file's bytes. */
    boolean hasDeferredWrites() {
        return !deferred.isEmpty();
    }

    void punchHole(long position, long length) throws IOException {
        Linux.punchHole(fd, position, length);
    }

    void startWriteback() {
        Linux.startWriteback(fd);
    }

    void sync() throws IOException {
        writeDeferred();
        channel.force(false);
    }

    /** True only the first time, for the one thread that syncs this file and so must sync its name too. */
    boolean claimNameSync() {
        boolean first = !nameSynced;
        nameSynced = true;
        return first;
    }

    void read(long position, ByteBuffer target) throws IOException {
        writeDeferred();
        FileIo.read(channel, position, target);
    }

    /** Fills a direct buffer, and then drops the range from the page cache unless it was there before. */
    void readLeavingCache(long position, ByteBuffer target) throws IOException {
        writeDeferred();
        // Reading ahead belongs to a descriptor, and pages that it brought in would pass for someone's cached ones.
        int own = Linux.open(path());
        try {
            Linux.stopReadingAhead(own);
            int length = target.remaining();
            if (!Linux.readWithoutWaiting(own, position, MemorySegment.ofBuffer(target))) {
                read(position, target);
                Linux.dropCached(own, position, length);
            }
        } finally {
            Linux.close(own);
        }
    }

    /** Fills a direct buffer if that takes no waiting. */
    boolean readIfCached(long position, ByteBuffer target) {
        return !hasDeferredWrites() && Linux.readWithoutWaiting(fd, position, MemorySegment.ofBuffer(target));
    }

    /** Samples the range: pages come and go in runs, and a wrong yes costs only a short wait in {@code sendfile}. */
    boolean seemsCached(long position, int length) {
        if (hasDeferredWrites()) {
            return false;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment probe = arena.allocate(1);
            for (int at = 0; at < length; at += PROBE_DISTANCE) {
                if (!Linux.readWithoutWaiting(fd, position + at, probe)) {
                    return false;
                }
            }
            return Linux.readWithoutWaiting(fd, position + length - 1, probe);
        }
    }

    /** Brings a range into the page cache without copying it. False means that the file ends too soon. */
    boolean load(long position, int length) throws IOException {
        writeDeferred();
        try (FileChannel nowhere = FileChannel.open(Path.of("/dev/null"), StandardOpenOption.WRITE)) {
            for (long done = 0; done < length; ) {
                long sent = channel.transferTo(position + done, length - done, nowhere);
                if (sent == 0) {
                    return false;
                }
                done += sent;
            }
            return true;
        }
    }

    /** A region that keeps this file open until it is released. */
    FileRegion region(long position, int length) {
        retain();
        return new FileSlice(channel, position, length) {
            @Override
            protected void deallocate() {
                DataFile.this.release();
            }
        };
    }

    private synchronized void writeDeferred() throws IOException {
        for (Deferred next = deferred.peek(); next != null; next = deferred.peek()) {
            ByteBuffer source = next.data().nioBuffer();
            boolean wholeBlocks = source.isDirect() && source.remaining() % Checksums.BLOCK_SIZE == 0;
            if (!wholeBlocks || !Linux.writeUncached(path(), next.position(), MemorySegment.ofBuffer(source))) {
                write(next.position(), source);
            }
            deferred.remove().data().release();
        }
    }

    /** Opens the same file again, even once its name is gone. */
    private Path path() {
        return Path.of("/proc/self/fd/" + fd);
    }

    @Override
    public ReferenceCounted touch(Object hint) {
        return this;
    }

    @Override
    protected void deallocate() {
        deferred.forEach(unwritten -> unwritten.data().release());
        Linux.close(fd);
        try {
            channel.close();
        } catch (IOException e) {
            // Nothing is lost: whatever was reported durable had been synced.
            LOG.warn("Cannot close data file {}", Long.toHexString(id), e);
        }
    }
}
