package io.cairn.hadoop;

import io.cairn.client.CairnOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.Syncable;
import org.apache.hadoop.fs.statistics.IOStatistics;
import org.apache.hadoop.fs.statistics.IOStatisticsSource;
import org.apache.hadoop.fs.statistics.StreamStatisticNames;
import org.apache.hadoop.fs.statistics.impl.IOStatisticsBinding;

/** A stream that threads may share, as HDFS's is. {@code hflush} is as durable as {@code hsync}. */
final class HadoopOutputStream extends OutputStream implements Syncable, StreamCapabilities, IOStatisticsSource {
    @SuppressWarnings("deprecation") // Programs still probe for HFLUSH.
    private static final Set<String> CAPABILITIES = Set.of(HFLUSH, HSYNC, IOSTATISTICS);

    private final CairnOutputStream out;

    private final Consumer<HadoopOutputStream> onClose;
    private final long start;

    HadoopOutputStream(CairnOutputStream out, Consumer<HadoopOutputStream> onClose) {
        this.out = out;

        this.onClose = onClose;
        this.start = out.position();
    }

    FSDataOutputStream counted(FileSystem.Statistics statistics) {
        return new FSDataOutputStream(this, statistics, start);
    }

    @Override
    public synchronized void write(int value) throws IOException {
        out.write(value);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        out.write(bytes, offset, length);
    }

    @Override
    public void hflush() throws IOException {
        hsync();
    }

    @Override
    public synchronized void hsync() throws IOException {
        out.sync();
    }

    @Override
    public boolean hasCapability(String capability) {
        return CAPABILITIES.contains(capability.toLowerCase(Locale.ROOT));
    }

    @Override
    public IOStatistics getIOStatistics() {
        return IOStatisticsBinding.dynamicIOStatistics()
                .withLongFunctionCounter(StreamStatisticNames.STREAM_WRITE_BYTES, name -> written())
                .build();
    }

    @Override
    public synchronized void close() throws IOException {
        if (out.isOpen()) {
            try {
                out.close();
            } finally {
                onClose.accept(this);
            }
        }
    }

    private synchronized long written() {
        return out.position() - start;
    }
}
