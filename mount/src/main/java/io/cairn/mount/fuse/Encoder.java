package io.cairn.mount.fuse;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.Stream;

/** Writes replies to the device, as the structures of {@code linux/fuse.h}. It is for one thread. */
final class Encoder {
    static final int MAX_BODY_BYTES = 128 << 10;
    static final int ENTRY_BYTES = 128;
    static final int DIRENT_BYTES = 24;

    private static final int HEADER_BYTES = 16;
    private static final int IOV_MAX = 1024;
    private static final int FOPEN_DIRECT_IO = 1;
    private static final int FOPEN_KEEP_CACHE = 1 << 1;
    private static final int FOPEN_PARALLEL_DIRECT_WRITES = 1 << 6;
    private static final int SECTOR_BYTES = 512;
    private static final int BLOCK_BYTES = 4096;
    /** Programs size their buffers by this. */
    private static final int PREFERRED_IO_BYTES = 128 << 10;

    private static final int MAX_NAME_BYTES = 255;
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final byte[] ZEROS = new byte[ENTRY_BYTES];

    private final int descriptor;
    private final ByteBufAllocator buffers;
    private final Vectors vectors = new Vectors(Arena.ofAuto(), IOV_MAX);
    private final ByteBuffer out =
            ByteBuffer.allocateDirect(HEADER_BYTES + MAX_BODY_BYTES).order(ByteOrder.nativeOrder());

    Encoder(int descriptor, ByteBufAllocator buffers) {
        this.descriptor = descriptor;
        this.buffers = buffers;
    }

    /** Says whether the kernel took the reply. */
    boolean send(long unique, Reply reply) {
        begin(unique, reply instanceof Reply.Failure(Errno errno) ? errno.number : 0);
        switch (reply) {
            case Reply.Done _, Reply.Failure _ -> {}
            case Reply.Data(ByteBuf bytes) -> {
                return finishWith(bytes);
            }
            case Reply.Attributes attributes -> {
                out.putLong(seconds(attributes.timeout()))
                        .putInt(nanos(attributes.timeout()))
                        .putInt(0);
                put(attributes);
            }
            case Reply.Entry entry -> put(entry);
            case Reply.Opened opened -> put(opened);
            case Reply.Created(Reply.Entry entry, Reply.Opened opened) -> {
                put(entry);
                put(opened);
            }
            case Reply.Bytes bytes -> bytes.value().copyTo(out);
            case Reply.Size(int bytes) -> out.putInt(bytes).putInt(0);
            case Reply.Conflict(FileLock lock) ->
                out.putLong(lock.start())
                        .putLong(lock.last())
                        .putInt(lock.type().number)
                        .putInt(lock.pid());
            case Reply.Space space -> put(space);
            case Reply.Listing listing -> listing.children().forEach(child -> put(child, listing.plus()));
        }
        return finish(0, 0);
    }

    boolean send(long unique, Handshake handshake) {
        begin(unique, 0);
        handshake.writeAnswer(out);
        return finish(0, 0);
    }

    private void begin(long unique, int error) {
        out.clear().putInt(0).putInt(-error).putLong(unique);
    }

    private boolean finish(int moreVectors, int moreBytes) {
        vectors.set(0, out.putInt(0, out.position() + moreBytes).flip());
        return Libc.writev(descriptor, vectors.memory, 1 + moreVectors) > 0;
    }

    /** The kernel copies straight from the buffer's parts. */
    private boolean finishWith(ByteBuf bytes) {
        try {
            if (!bytes.isReadable()) {
                return finish(0, 0);
            }
            ByteBuffer[] parts = bytes.nioBuffers();
            if (parts.length >= IOV_MAX || !Stream.of(parts).allMatch(ByteBuffer::isDirect)) {
                return finishWith(buffers.directBuffer(bytes.readableBytes()).writeBytes(bytes));
            }
            for (int i = 0; i < parts.length; i++) {
                vectors.set(1 + i, parts[i]);
            }
            return finish(parts.length, bytes.readableBytes());
        } finally {
            bytes.release();
        }
    }

    private void put(Reply.Entry entry) {
        Reply.Attributes attributes = entry.attributes();
        int end = out.position() + ENTRY_BYTES;
        long timeout = attributes == null ? 0 : attributes.timeout();
        out.putLong(attributes == null ? 0 : attributes.node()).putLong(0);
        out.putLong(seconds(entry.timeout())).putLong(seconds(timeout));
        out.putInt(nanos(entry.timeout())).putInt(nanos(timeout));
        if (attributes != null) {
            put(attributes);
        }
        padTo(end);
    }

    private void put(Reply.Attributes node) {
        out.putLong(node.node()).putLong(node.size()).putLong(Math.ceilDiv(node.size(), SECTOR_BYTES));
        out.putLong(seconds(node.atime())).putLong(seconds(node.mtime())).putLong(seconds(node.ctime()));
        out.putInt(nanos(node.atime())).putInt(nanos(node.mtime())).putInt(nanos(node.ctime()));
        out.putInt(node.type().bits | node.mode()).putInt(node.links());
        out.putInt(node.uid()).putInt(node.gid()).putInt(node.device());
        out.putInt(node.type() == FileType.FILE ? PREFERRED_IO_BYTES : BLOCK_BYTES)
                .putInt(0);
    }

    private void put(Reply.Opened opened) {
        int flags = (opened.direct() ? FOPEN_DIRECT_IO | FOPEN_PARALLEL_DIRECT_WRITES : 0)
                | (opened.keepPages() ? FOPEN_KEEP_CACHE : 0);
        out.putLong(opened.handle()).putInt(flags).putInt(0);
    }

    /** No inodes, used or free, is how a file system says that it has no limit on them. */
    private void put(Reply.Space space) {
        long free = space.freeBytes() / BLOCK_BYTES;
        out.putLong(space.totalBytes() / BLOCK_BYTES).putLong(free).putLong(free);
        out.putLong(0).putLong(0);
        out.putInt(BLOCK_BYTES).putInt(MAX_NAME_BYTES).putInt(BLOCK_BYTES);
        padTo(out.position() + 7 * Integer.BYTES);
    }

    private void put(Reply.Child child, boolean plus) {
        int end = out.position() + Reply.Child.bytes(child.name(), plus);
        if (plus && child.entry() != null) {
            put(child.entry());
        } else if (plus) {
            padTo(out.position() + ENTRY_BYTES);
        }
        out.putLong(child.node()).putLong(child.cookie());
        out.putInt(child.name().size()).putInt(child.type().bits >> 12);
        child.name().copyTo(out);
        padTo(end);
    }

    private void padTo(int position) {
        out.put(ZEROS, 0, position - out.position());
    }

    private static long seconds(long nanos) {
        return Math.floorDiv(nanos, NANOS_PER_SECOND);
    }

    private static int nanos(long nanos) {
        return (int) Math.floorMod(nanos, NANOS_PER_SECOND);
    }
}
