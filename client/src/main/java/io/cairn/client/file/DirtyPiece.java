package io.cairn.client.file;

import io.cairn.protocol.transport.EventLoops;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;

/** Written bytes that lie next to one another within one piece, and have not been sent. */
final class DirtyPiece {
    /** From this size, keeping the writer's buffer is cheaper than copying it. */
    private static final int KEEP_BYTES = 256 << 10;

    private static final int LEAST_SPARE = 4 << 10;

    final long start;
    private final List<ByteBuf> parts = new ArrayList<>();
    private int length;

    DirtyPiece(long start) {
        this.start = start;
    }

    long end() {
        return start + length;
    }

    int length() {
        return length;
    }

    boolean overlaps(long from, long to) {
        return from < end() && start < to;
    }

    /** Reads bytes into a position from {@link #start} to {@link #end}. */
    void put(long position, ByteBuf data, int count) {
        int overwritten = (int) Math.min(count, end() - position);
        overwrite((int) (position - start), data, overwritten);
        append(data, count - overwritten);
    }

    /** Keeps so many bytes, and gives the rest. Neither may be added to. */
    DirtyPiece splitOff(int kept) {
        ByteBuf whole = seal();
        DirtyPiece rest = new DirtyPiece(start + kept);
        rest.length = length - kept;
        length = kept;
        parts.clear();
        parts.add(whole.readRetainedSlice(kept));
        rest.parts.add(whole);
        return rest;
    }

    /** Hands the bytes over. */
    ByteBuf seal() {
        return Pieces.join(parts);
    }

    void discard() {
        parts.forEach(ByteBuf::release);
    }

    private void overwrite(int offset, ByteBuf data, int count) {
        for (int i = 0; count > 0; i++) {
            ByteBuf part = parts.get(i);
            int here = Math.min(count, part.readableBytes() - offset);
            if (here > 0) {
                part.setBytes(part.readerIndex() + offset, data, here);
                count -= here;
            }
            offset = Math.max(0, offset - part.readableBytes());
        }
    }

    private void append(ByteBuf data, int count) {
        length += count;
        if (count >= KEEP_BYTES) {
            parts.add(data.readRetainedSlice(count));
            return;
        }
        if (!parts.isEmpty()) {
            ByteBuf last = parts.get(parts.size() - 1);
            int fitting = Math.min(count, last.writableBytes());
            last.writeBytes(data, fitting);
            count -= fitting;
        }
        if (count > 0) {
            int capacity = Math.max(LEAST_SPARE, Math.max(count, Math.min(length, Pieces.MAX_BYTES / 4)));
            parts.add(EventLoops.BUFFERS.directBuffer(capacity).writeBytes(data, count));
        }
    }
}
