package io.cairn.hadoop;

import io.cairn.client.CairnFile;
import io.cairn.client.CairnInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.hadoop.fs.ByteBufferPositionedReadable;
import org.apache.hadoop.fs.ByteBufferReadable;
import org.apache.hadoop.fs.FSExceptionMessages;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileRange;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.statistics.IOStatistics;
import org.apache.hadoop.fs.statistics.IOStatisticsSource;
import org.apache.hadoop.fs.statistics.StreamStatisticNames;
import org.apache.hadoop.fs.statistics.impl.IOStatisticsBinding;

/** A file being read. Reads at a position take no lock, so any number of threads can make them at once. */
final class HadoopInputStream extends FSInputStream
        implements ByteBufferReadable, ByteBufferPositionedReadable, StreamCapabilities, IOStatisticsSource {
    private static final Set<String> CAPABILITIES = Set.of(READBYTEBUFFER, PREADBYTEBUFFER, VECTOREDIO, IOSTATISTICS);

    private final CairnInputStream in;
    private final CairnFile file;
    private final FileSystem.Statistics statistics;
    private final LongAdder bytesRead = new LongAdder();

    HadoopInputStream(CairnInputStream in, FileSystem.Statistics statistics) {
        this.in = in;
        this.file = in.file();
        this.statistics = statistics;
    }

    @Override
    public synchronized long getPos() {
        return in.position();
    }

    @Override
    public synchronized void seek(long position) throws IOException {
        requireNotNegative(position);
        if (position > in.status().size() && position > file.status().size()) {
            throw new EOFException(FSExceptionMessages.CANNOT_SEEK_PAST_EOF + ": " + position);
        }
        in.seek(position);
    }

    /** The client turns to another replica by itself. */
    @Override
    public boolean seekToNewSource(long position) {
        return false;
    }

    @Override
    public synchronized long skip(long count) throws IOException {
        return in.skip(count);
    }

    /** What is left of the file, as in HDFS. */
    @Override
    public synchronized int available() throws IOException {
        if (!in.isOpen()) {
            throw new IOException(FSExceptionMessages.STREAM_IS_CLOSED);
        }
        long left = Math.max(in.available(), in.status().size() - in.position());
        return (int) Math.min(left, Integer.MAX_VALUE);
    }

    @Override
    public synchronized int read() throws IOException {
        int value = in.read();
        count(value < 0 ? 0 : 1);
        return value;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        return read(ByteBuffer.wrap(bytes, offset, length));
    }

    @Override
    public synchronized int read(ByteBuffer target) throws IOException {
        return count(in.read(target));
    }

    @Override
    public int read(long position, byte[] bytes, int offset, int length) throws IOException {
        validatePositionedReadArgs(position, bytes, offset, length);
        return read(position, ByteBuffer.wrap(bytes, offset, length));
    }

    @Override
    public int read(long position, ByteBuffer target) throws IOException {
        requireNotNegative(position);
        return count(file.read(target, position));
    }

    @Override
    public void readFully(long position, ByteBuffer target) throws IOException {
        read(position, target);
        if (target.hasRemaining()) {
            throw new EOFException(FSExceptionMessages.EOF_IN_READ_FULLY);
        }
    }

    @Override
    public void readVectored(List<? extends FileRange> ranges, IntFunction<ByteBuffer> allocate) throws IOException {
        readVectored(ranges, allocate, buffer -> {});
    }

    @Override
    public void readVectored(
            List<? extends FileRange> ranges, IntFunction<ByteBuffer> allocate, Consumer<ByteBuffer> release)
            throws IOException {
        RangeRead.startAll(file, ranges, allocate, Objects.requireNonNull(release));
        // Hadoop keeps these figures for each thread, and Spark reads those of the task's.
        ranges.forEach(range -> count(range.getLength()));
    }

    @Override
    public boolean hasCapability(String capability) {
        return CAPABILITIES.contains(capability.toLowerCase(Locale.ROOT));
    }

    @Override
    public IOStatistics getIOStatistics() {
        return IOStatisticsBinding.dynamicIOStatistics()
                .withLongFunctionCounter(StreamStatisticNames.STREAM_READ_BYTES, name -> bytesRead.sum())
                .build();
    }

    @Override
    public synchronized void close() {
        in.close();
    }

    private int count(int bytes) {
        if (bytes > 0) {
            bytesRead.add(bytes);
            statistics.incrementBytesRead(bytes);
        }
        return bytes;
    }

    private static void requireNotNegative(long position) throws EOFException {
        if (position < 0) {
            throw new EOFException(FSExceptionMessages.NEGATIVE_SEEK + ": " + position);
        }
    }
}
