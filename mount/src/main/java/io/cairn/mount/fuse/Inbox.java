package io.cairn.mount.fuse;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Reads requests from the device. A write's data lands at the start of a pooled buffer, and is handed over in it. */
final class Inbox implements AutoCloseable {
    /** The header, and what a write has before its data. */
    private static final int HEAD_BYTES = 80;

    private static final int HEADER_BYTES = 40;
    /** The longest request but a write sets an extended attribute of 64 KiB. */
    private static final int MAX_REQUEST_BYTES = 68 << 10;

    private final Device device;
    private final ByteBufAllocator buffers;
    private final Vectors vectors = new Vectors(Arena.ofAuto(), 2);
    private final ByteBuffer in = ByteBuffer.allocateDirect(MAX_REQUEST_BYTES).order(ByteOrder.nativeOrder());
    private final Decoder decoder;
    private ByteBuf rest;

    Inbox(Device device, ByteBufAllocator buffers) {
        this.device = device;
        this.decoder = new Decoder(in, device::inodeOf);
        this.buffers = buffers;
        vectors.set(0, in.slice(0, HEAD_BYTES));
        rest = allocate();
    }

    /** The next request, or null if none is waiting. Its arguments can be read until this is called again. */
    @Nullable
    Call next() throws SystemError {
        if (rest.refCnt() > 1) {
            ByteBuf handedOver = rest;
            rest = allocate();
            handedOver.release();
        }
        int length = Libc.readv(device.descriptor(), vectors.memory, 2);
        if (length == -Errno.EAGAIN.number || length == -Errno.EINTR.number) {
            return null;
        } else if (length < 0) {
            throw new SystemError("cannot read /dev/fuse", -length);
        }
        in.clear().position(Integer.BYTES);
        Call call = new Call(
                in.getInt(), in.getLong(), device.inodeOf(in.getLong()), in.getInt(), in.getInt(), in.getInt());
        if (length > HEAD_BYTES && call.opcode != Opcode.WRITE && call.opcode != Opcode.BATCH_FORGET) {
            rest.getBytes(0, in.limit(length).position(HEAD_BYTES));
        }
        in.position(HEADER_BYTES);
        return call;
    }

    ByteBuffer arguments() {
        return in;
    }

    @Nullable
    Operation operation(Call call) {
        return call.opcode == Opcode.WRITE ? decoder.write(rest) : decoder.operation(call.opcode);
    }

    @Override
    public void close() {
        rest.release();
    }

    private ByteBuf allocate() {
        ByteBuf buffer = buffers.directBuffer(Handshake.MAX_TRANSFER, Handshake.MAX_TRANSFER);
        vectors.set(1, buffer.nioBuffer(0, Handshake.MAX_TRANSFER));
        return buffer;
    }
}
