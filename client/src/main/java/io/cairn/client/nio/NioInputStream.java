package io.cairn.client.nio;

import io.cairn.client.CairnInputStream;
import java.io.IOException;
import java.io.InputStream;

/** A stream that threads may share, as {@code Files.newInputStream} promises. */
final class NioInputStream extends InputStream {
    private final CairnInputStream in;

    NioInputStream(CairnInputStream in) {
        this.in = in;
    }

    @Override
    public synchronized int read() throws IOException {
        return in.read();
    }

    @Override
    public synchronized int read(byte[] bytes, int offset, int length) throws IOException {
        return in.read(bytes, offset, length);
    }

    @Override
    public synchronized long skip(long count) throws IOException {
        return in.skip(count);
    }

    /** What is left of the file, as on a local disk, where programs count on it. */
    @Override
    public synchronized int available() {
        long left = Math.max(in.available(), in.status().size() - in.position());
        return (int) Math.min(left, Integer.MAX_VALUE);
    }

    @Override
    public synchronized void close() {
        in.close();
    }
}
