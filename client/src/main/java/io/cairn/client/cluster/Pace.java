package io.cairn.client.cluster;

/**
 * How much to ask of a link at once. Each member of a chain takes in a whole request before it passes it on, so a slow
 * link needs small requests to keep all of them busy, and few, lest they wait until they time out.
 *
 * @param sliceBytes what one request of a stream carries
 * @param batchBytes what one request carries if the next must wait for its answer
 * @param windowBytes what a stream has in flight
 */
public record Pace(int sliceBytes, int batchBytes, int windowBytes) {
    public static final Pace FULL = new Pace(4 << 20, 4 << 20, 32 << 20);
    static final Pace SLOWEST = new Pace(256 << 10, 256 << 10, 2 << 20);

    /** One for each member of a chain, and one to spare. */
    private static final int LEAST_REQUESTS = 4;

    private static final double SLICE_SECONDS = 0.025;
    private static final double BATCH_SECONDS = 0.4;
    private static final double WINDOW_SECONDS = 0.5;

    static Pace at(double bytesPerSecond) {
        return new Pace(
                Integer.highestOneBit(within(bytesPerSecond * SLICE_SECONDS, SLOWEST.sliceBytes, FULL.sliceBytes)),
                within(bytesPerSecond * BATCH_SECONDS, SLOWEST.batchBytes, FULL.batchBytes),
                within(bytesPerSecond * WINDOW_SECONDS, SLOWEST.windowBytes, FULL.windowBytes));
    }

    /** Whether a stream that has so much in flight may send more. */
    public boolean admits(int requests, long bytes) {
        return requests < LEAST_REQUESTS || bytes < windowBytes;
    }

    private static int within(double bytes, int least, int most) {
        return (int) Math.max(least, Math.min(most, bytes));
    }
}
