package io.cairn.client.cluster;

/** Finds the {@link Pace} of one direction of a client's link, from the bytes that were delivered during each call. */
final class Speedometer {
    /** The time of a smaller call is mostly latency, and says nothing of the link. */
    private static final int LEAST_TELLING_BYTES = Pace.SLOWEST.sliceBytes() / 2;

    record Start(long nanos, long delivered) {}

    private long delivered;
    private double bytesPerSecond;
    private Pace pace = Pace.FULL;

    Pace pace() {
        return pace;
    }

    /** From the first call on, the link counts as slow until it has shown otherwise. */
    Start start(long nanos) {
        if (bytesPerSecond == 0) {
            pace = Pace.SLOWEST;
        }
        return new Start(nanos, delivered);
    }

    /** A fast call is believed at once, since a slow one may have met a pause. */
    void finish(Start start, int bytes, long nanos) {
        delivered += bytes;
        if (bytes >= LEAST_TELLING_BYTES) {
            double rate = (delivered - start.delivered()) * 1e9 / Math.max(1, nanos - start.nanos());
            bytesPerSecond = Math.max(rate, (bytesPerSecond + rate) / 2);
            pace = Pace.at(bytesPerSecond);
        }
    }
}
