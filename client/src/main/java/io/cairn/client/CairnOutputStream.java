package io.cairn.client;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.file.Destination;
import io.cairn.client.file.WriteWindow;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import org.jspecify.annotations.Nullable;

/**
 * Writes a new file in order, with up to 32 MiB in flight. Bytes become durable and visible at {@link #sync} and
 * {@link #close}, and the file gets its name at the first of those; {@link #flush} does nothing. After a failure every
 * call fails, and the file stays as its last sync left it. For one thread at a time.
 */
public final class CairnOutputStream extends OutputStream implements WritableByteChannel {
    private final Action action;
    private final Destination destination;
    private final WriteWindow window;
    private long synced;
    private boolean open = true;
    private @Nullable CairnException failure;

    CairnOutputStream(CairnPath path, Cluster cluster, Destination destination) {
        this.action = new Action("write", path);
        this.destination = destination;
        this.window = new WriteWindow(cluster, destination, 0);
    }

    /** The number of bytes written so far. */
    public long position() {
        return window.position();
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        write(ByteBuffer.wrap(bytes, offset, length));
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        requireUsable();
        int count = source.remaining();
        try {
            window.write(source);
        } catch (IOException e) {
            throw fail(e);
        }
        return count;
    }

    /** Returns once all bytes so far are on disk on every serving replica, and any client can read them. */
    public void sync() throws IOException {
        requireUsable();
        try {
            window.drain();
            destination.commit(synced, position());
        } catch (IOException e) {
            throw fail(e);
        }
        synced = position();
    }

    /** Closes the stream without a sync. If it was never synced, no file appears. After a close it does nothing. */
    public void abort() {
        if (open && failure == null) {
            window.abandon();
        }
        open = false;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    /** Syncs and closes. */
    @Override
    public void close() throws IOException {
        if (open) {
            try {
                sync();
            } finally {
                open = false;
            }
        }
    }

    private IOException fail(IOException cause) {
        window.abandon();
        if (cause instanceof CairnException known) {
            failure = known;
            return action.failed(known);
        }
        failure = new CairnException(ErrorCode.EIO, "an earlier call was interrupted");
        return cause;
    }

    private void requireUsable() throws CairnException {
        if (failure != null) {
            throw action.failed(failure);
        }
        if (!open) {
            throw action.failed(new CairnException(ErrorCode.EBADF, "the stream is closed"));
        }
    }
}
