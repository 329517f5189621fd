package io.cairn.protocol.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.DefaultFileRegion;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.FileChannel;

/** A part of a file in a payload. It leaves by {@code sendfile}, or is read a little at a time to be encrypted. */
public class FileSlice extends DefaultFileRegion {
    private final FileChannel file;

    /** Releasing it closes the file, unless {@link #deallocate} is overridden. */
    public FileSlice(FileChannel file, long position, int length) {
        super(file, position, length);
        this.file = file;
    }

    /** The caller owns the buffer. */
    final ByteBuf read(int offset, int length) throws IOException {
        ByteBuf buffer = EventLoops.BUFFERS.directBuffer(length);
        try {
            for (int done = 0; done < length; done = buffer.readableBytes()) {
                if (buffer.writeBytes(file, position() + offset + done, length - done) < 0) {
                    throw new EOFException("a file was cut while it was being sent");
                }
            }
            return buffer;
        } catch (IOException e) {
            buffer.release();
            throw e;
        }
    }
}
