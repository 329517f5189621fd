package io.cairn.client;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.ContentObjects;
import io.cairn.client.file.InPlace;
import io.cairn.client.file.OpenFile;
import io.cairn.client.file.ReadWindow;
import io.cairn.client.file.WriteWindow;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.netty.buffer.ByteBuf;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * An open file, read and written at any position by any number of threads. Nothing is buffered: when a write returns it
 * is durable, and every later read, by any client, sees it. Once the file is deleted, calls fail with {@code ESTALE}.
 */
public final class CairnFile implements Closeable {
    private final CairnPath path;
    private final Cluster cluster;
    private final OpenFile file;
    private final Access access;
    /** An overwrite needs no commit, so the file's mtime waits for the next sync. */
    private final AtomicBoolean mtimeIsOld = new AtomicBoolean();

    private volatile boolean open = true;

    CairnFile(CairnPath path, Cluster cluster, OpenFile file, Access access) {
        this.path = path;
        this.cluster = cluster;
        this.file = file;
        this.access = access;
    }

    /** The file's attributes now. */
    public FileStatus status() throws IOException {
        return new FileStatus(new Action("access", path).await(file.refresh()).attributes());
    }

    /** Fills the buffer, or as much of it as the file has bytes for; holes are zeros. Gives -1 at the file's end. */
    public int read(ByteBuffer target, long position) throws IOException {
        int start = target.position();
        try (ReadWindow window = new ReadWindow(file, position)) {
            require(access != Access.WRITE, position);
            boolean more = true;
            while (more && target.hasRemaining()) {
                ByteBuf piece = window.next(target.remaining());
                more = piece.isReadable();
                copy(piece, target);
                piece.release();
            }
            return more || target.position() > start ? target.position() - start : -1;
        } catch (CairnException e) {
            throw new Action("read", path).failed(e);
        }
    }

    /** Writes all remaining bytes. Writing past the end leaves a hole. */
    public void write(ByteBuffer source, long position) throws IOException {
        try {
            require(access != Access.READ, position);
            while (source.hasRemaining() && !tryWrite(source, position)) {
                Futures.await(file.confirm());
            }
        } catch (CairnException e) {
            throw new Action("write", path).failed(e);
        }
    }

    /** Shortens the file, or extends it with a hole. */
    public void truncate(long size) throws IOException {
        try {
            require(access != Access.READ, size);
            Futures.await(
                    ContentObjects.truncate(cluster, file.location(), size).thenCompose(done -> file.refresh()));
            mtimeIsOld.set(false);
        } catch (CairnException e) {
            throw new Action("truncate", path).failed(e);
        }
    }

    /** Brings the file's modification time up to date. The data is durable already. */
    public void sync() throws IOException {
        if (!mtimeIsOld.getAndSet(false)) {
            return;
        }
        try {
            new InPlace(file).commit(0, 0);
        } catch (CairnException e) {
            // A truncate has set the time itself, and a deleted file needs none.
            if (e.code() != ErrorCode.STALE_ERA && e.code() != ErrorCode.ESTALE) {
                mtimeIsOld.set(true);
                throw new Action("sync", path).failed(e);
            }
        }
    }

    /** Syncs and closes. */
    @Override
    public void close() throws IOException {
        open = false;
        sync();
    }

    /** Moves as many bytes as one has and the other has room for. */
    static void copy(ByteBuf from, ByteBuffer to) {
        int limit = to.limit();
        from.readBytes(to.limit(to.position() + Math.min(from.readableBytes(), to.remaining())));
        to.limit(limit);
    }

    /** False if a truncate overtook the write, which must then be made again. */
    private boolean tryWrite(ByteBuffer source, long position) throws IOException {
        InPlace destination = new InPlace(file);
        try (WriteWindow window = new WriteWindow(cluster, destination, position)) {
            window.write(source.duplicate());
            window.drain();
            if (!destination.settle(position, window.position())) {
                mtimeIsOld.set(true);
            }
        } catch (CairnException e) {
            if (e.code() == ErrorCode.STALE_ERA) {
                return false;
            }
            throw e;
        }
        source.position(source.limit());
        return true;
    }

    private void require(boolean allowed, long position) throws CairnException {
        if (!open || !allowed) {
            throw new CairnException(ErrorCode.EBADF, open ? "it was opened for " + access + " only" : "it is closed");
        }
        if (position < 0) {
            throw new CairnException(ErrorCode.EINVAL, "the position is negative");
        }
    }
}
