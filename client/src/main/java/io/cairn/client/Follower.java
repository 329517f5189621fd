package io.cairn.client;

import io.cairn.client.file.FileHandle;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.io.InputStream;

/**
 * Reads a file that grows, and at its end waits for more. The shard wakes it, so it does not poll. One thread reads;
 * any may close it, which ends the stream within half a second.
 */
public final class Follower extends InputStream {
    private final Action action;
    private final FileHandle handle;
    private final CairnInputStream in;
    /** The largest size that the file is known to have had. */
    private long longest;

    private volatile boolean open = true;

    Follower(CairnPath path, Opener.Opened opened, long position) throws IOException {
        action = new Action("follow", path);
        handle = opened.handle();
        longest = opened.attributes().getSize();
        in = new CairnInputStream(path, opened);
        in.seek(position);
    }

    public long position() {
        return in.position();
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    /**
     * Waits for at least one byte. Gives -1 only once the follower is closed, and fails with {@code STALE_ERA} if the
     * file is truncated to less than was read.
     */
    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        while (open) {
            int count = readWhatIsThere(bytes, offset, length);
            if (count >= 0) {
                longest = Math.max(longest, count > 0 ? position() : 0);
                return count;
            }
            long size = action.await(handle.awaitOtherSize(position()));
            if (size < Math.min(longest, position())) {
                throw action.failed(new CairnException(ErrorCode.STALE_ERA, "the file was truncated"));
            }
            longest = Math.max(longest, size);
        }
        return -1;
    }

    @Override
    public int available() {
        return in.available();
    }

    @Override
    public void close() {
        open = false;
        synchronized (in) {
            in.close();
        }
    }

    private int readWhatIsThere(byte[] bytes, int offset, int length) throws IOException {
        synchronized (in) {
            return open ? in.read(bytes, offset, length) : -1;
        }
    }
}
