package io.cairn.storage.store.disk;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.storage.store.ObjectStat;
import io.cairn.storage.store.ReadRange;
import io.cairn.storage.store.ReadResult;
import io.netty.buffer.ByteBuf;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the bytes of one read are, decided on the event loop at the moment of the call. Any thread can then fetch
 * them. Fetching gives null if it may not wait and would have to.
 */
final class ReadPlan {
    /** Below this, one copy is cheaper than a call to {@code sendfile}. */
    private static final int MIN_REGION_BYTES = 32 << 10;

    private static final int HOLE_CHECKSUM = Blocks.checksum(Blocks.ZEROS, Checksums.BLOCK_SIZE);

    private sealed interface Run {
        int length();
    }

    @SuppressWarnings("ArrayRecordComponent") // Shared with the generation, and never changed or compared.
    private record InMemory(byte[] bytes, int length) implements Run {}

    private record InFile(DataFile file, long position, int length) implements Run {}

    private final ObjectStat stat;
    private final ReadRange range;
    private final ByteBuffer checksums;
    private final List<Run> runs = new ArrayList<>();
    private @Nullable DataFile file;

    /** The plan borrows its file from {@code contents}; see {@link #retain}. */
    ReadPlan(Contents contents, ObjectId id, ObjectEntry entry, ReadRange range) throws IOException {
        this.stat = entry.stat();
        this.range = range;
        this.checksums = ByteBuffer.allocate(Blocks.covering(range.length()) * Integer.BYTES);
        BlockTable table = new BlockTable(contents, id, entry.extent());
        for (int block = Blocks.containing(range.offset()); checksums.hasRemaining(); block++) {
            int length = Blocks.bytesBefore(stat.length(), block);
            if (table.isStored(block)) {
                checksums.putInt(table.checksum(block));
                addStored(contents, entry.extent().address(block), length);
            } else {
                checksums.putInt(
                        length == Checksums.BLOCK_SIZE ? HOLE_CHECKSUM : Blocks.checksum(Blocks.ZEROS, length));
                runs.add(new InMemory(Blocks.ZEROS, length));
            }
        }
    }

    /** Keeps the file open for a fetch that happens later, until {@link #release}. */
    void retain() {
        if (file != null) {
            file.retain();
        }
    }

    void release() {
        if (file != null) {
            file.release();
        }
    }

    @Nullable
    ReadResult<ByteBuf> fetchVerified(boolean mayWait) throws IOException {
        ByteBuf data = copy(runs, mayWait);
        return data == null ? null : ReadResult.verify(found(data));
    }

    /** Always waits, since even asking whether bytes are cached makes the kernel read ahead. */
    @Nullable
    ReadResult<ByteBuf> fetchStored(boolean mayWait) throws IOException {
        if (!mayWait) {
            return null;
        }
        ByteBuf buffer = EventLoops.BUFFERS.directBuffer(range.length(), range.length());
        try {
            for (Run run : runs) {
                if (run instanceof InFile(DataFile source, long position, int length)) {
                    source.readLeavingCache(position, buffer.nioBuffer(buffer.writerIndex(), length));
                    buffer.writerIndex(buffer.writerIndex() + length);
                } else {
                    append(run, buffer, true);
                }
            }
            return found(buffer.retain());
        } finally {
            buffer.release();
        }
    }

    /** Long runs in the file become regions, and whatever lies between them one buffer. */
    @Nullable
    ReadResult<List<ReferenceCounted>> fetchParts(boolean mayWait) throws IOException {
        List<ReferenceCounted> parts = new ArrayList<>();
        int done = 0;
        try {
            while (done < runs.size()) {
                int end = endOfPart(done);
                ReferenceCounted part = fetchPart(runs.subList(done, end), mayWait);
                if (part == null) {
                    return null;
                }
                parts.add(part);
                done = end;
            }
            return found(parts);
        } finally {
            if (done < runs.size()) {
                parts.forEach(ReferenceCounted::release);
            }
        }
    }

    private void addStored(Contents contents, BlockAddress address, int length) throws IOException {
        byte[] staged = contents.stagedBlock(address);
        if (staged != null) {
            runs.add(new InMemory(staged, length));
        } else if (!runs.isEmpty() && runs.getLast() instanceof InFile last) {
            runs.set(runs.size() - 1, new InFile(last.file(), last.position(), last.length() + length));
        } else {
            file = contents.file(address.file());
            runs.add(new InFile(file, address.position(), length));
        }
    }

    private int endOfPart(int first) {
        int end = first + 1;
        while (!suitsRegion(runs.get(first)) && end < runs.size() && !suitsRegion(runs.get(end))) {
            end++;
        }
        return end;
    }

    private static boolean suitsRegion(Run run) {
        return run instanceof InFile && run.length() >= MIN_REGION_BYTES;
    }

    private static @Nullable ReferenceCounted fetchPart(List<Run> part, boolean mayWait) throws IOException {
        if (part.getFirst() instanceof InFile(DataFile file, long position, int length)
                && suitsRegion(part.getFirst())) {
            if (mayWait ? file.load(position, length) : file.seemsCached(position, length)) {
                return file.region(position, length);
            }
            if (!mayWait) {
                return null;
            }
            // The file is too short. A region would break the connection, while a copy only fails its checksums.
        }
        return copy(part, mayWait);
    }

    private static @Nullable ByteBuf copy(List<Run> runs, boolean mayWait) throws IOException {
        int size = 0;
        for (Run run : runs) {
            size += run.length();
        }
        ByteBuf buffer = EventLoops.BUFFERS.directBuffer(size, size);
        try {
            for (Run run : runs) {
                if (!append(run, buffer, mayWait)) {
                    return null;
                }
            }
            return buffer.retain();
        } finally {
            buffer.release();
        }
    }

    private static boolean append(Run run, ByteBuf buffer, boolean mayWait) throws IOException {
        switch (run) {
            case InMemory(byte[] bytes, int length) -> buffer.writeBytes(bytes, 0, length);
            case InFile(DataFile file, long position, int length) -> {
                ByteBuffer target = buffer.nioBuffer(buffer.writerIndex(), length);
                if (mayWait) {
                    file.read(position, target);
                } else if (!file.readIfCached(position, target)) {
                    return false;
                }
                buffer.writerIndex(buffer.writerIndex() + length);
            }
        }
        return true;
    }

    private <T> ReadResult.Found<T> found(T data) {
        ByteString sums = UnsafeByteOperations.unsafeWrap(checksums.array());
        return new ReadResult.Found<>(stat, range.offset(), range.length(), sums, data);
    }
}
