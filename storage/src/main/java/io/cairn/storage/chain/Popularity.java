package io.cairn.storage.chain;

import static java.util.Comparator.comparingLong;

import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.StorageRequest;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** How much clients have lately read and written of one replica. The manager finds hot groups by it. */
final class Popularity {
    /** A request costs a node about as much as so many bytes do. */
    private static final int REQUEST_BYTES = 32 << 10;

    private static final long MEMORY_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final int MOST_READ = 4;

    private final long group;
    private long newlyRead;
    private long newlyWritten;
    private long read;
    private long written;

    Popularity(long group) {
        this.group = group;
    }

    /** Adds to a disk's report the demand on all its replicas, and that on the few that are read most. */
    static void report(List<Popularity> replicas, DiskReport.Builder report) {
        report.getDemandBuilder()
                .setRead(replicas.stream().mapToLong(replica -> replica.read).sum())
                .setWritten(
                        replicas.stream().mapToLong(replica -> replica.written).sum());
        replicas.stream()
                .filter(replica -> replica.read >= REQUEST_BYTES)
                .sorted(comparingLong(replica -> -replica.read))
                .limit(MOST_READ)
                .forEach(replica -> report.addMostReadBuilder()
                        .setGroup(replica.group)
                        .setRead(replica.read)
                        .setWritten(replica.written));
    }

    void count(StorageRequest message, Request request) {
        if (message.hasRead()) {
            newlyRead += REQUEST_BYTES + (long) message.getRead().getLength();
        } else if (message.hasMutation() || message.getChain().hasForward()) {
            newlyWritten += REQUEST_BYTES + (long) request.payload().readableBytes();
        }
    }

    /** Takes what was counted in so much time into the rates. */
    void age(long nanos) {
        double kept = (double) MEMORY_NANOS / (double) (MEMORY_NANOS + nanos);
        double perSecond = 1e9 / (double) (MEMORY_NANOS + nanos);
        read = (long) (kept * (double) read + perSecond * (double) newlyRead);
        written = (long) (kept * (double) written + perSecond * (double) newlyWritten);
        newlyRead = 0;
        newlyWritten = 0;
    }
}
