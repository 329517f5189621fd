package io.cairn.simulator.sharing;

import io.cairn.protocol.transport.EventLoops;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/** Files as rows of cells of one size, each of which repeats one number. */
record Cells(int size) {
    /** Stands for a cell that is cut short, or has more than one number. */
    static final long TORN = -2;

    long bytes(long cells) {
        return cells * size;
    }

    ByteBuf encode(int count, IntToLongFunction value) {
        ByteBuf data = EventLoops.BUFFERS.directBuffer(count * size).writerIndex(count * size);
        for (int cell = 0; cell < count; cell++) {
            data.setLong(cell * size, value.applyAsLong(cell));
            for (int filled = Long.BYTES; filled < size; filled *= 2) {
                data.setBytes(cell * size + filled, data, cell * size, filled);
            }
        }
        return data;
    }

    /** Takes over the data. */
    long[] decode(ByteBuf data) {
        byte[] bytes = ByteBufUtil.getBytes(data);
        data.release();
        long[] values = new long[Math.ceilDiv(bytes.length, size)];
        for (int cell = 0; cell < values.length; cell++) {
            int from = cell * size;
            int to = from + size;
            boolean whole =
                    to <= bytes.length && Arrays.equals(bytes, from, to - Long.BYTES, bytes, from + Long.BYTES, to);
            values[cell] = whole ? ByteBuffer.wrap(bytes).getLong(from) : TORN;
        }
        return values;
    }
}
