package io.cairn.protocol.watch;

import io.cairn.protocol.wire.Traffic;
import io.cairn.protocol.wire.TrafficSample;

/** Adds up steps by their role. One thread at a time may use it. */
public final class Tally {
    /** The upper end of the first bucket of latencies. Each later one ends twice as high, and the last has no end. */
    public static final long FIRST_BUCKET_NANOS = 2000;

    public static final int BUCKETS = 24;

    private static final int ROLES = 5;
    private static final int REQUESTS = BUCKETS;
    private static final int FAILURES = BUCKETS + 1;
    private static final int BYTES = BUCKETS + 2;
    private static final int NANOS = BUCKETS + 3;

    /** For each role, its buckets and then its totals. */
    private final long[][] counts = new long[ROLES][NANOS + 1];

    void add(int role, long nanos, int bytes, boolean failed) {
        long[] row = counts[role];
        row[Math.min(BUCKETS - 1, Long.SIZE - Long.numberOfLeadingZeros((nanos - 1) / FIRST_BUCKET_NANOS))]++;
        row[REQUESTS]++;
        row[FAILURES] += failed ? 1 : 0;
        row[BYTES] += bytes;
        row[NANOS] += nanos;
    }

    public Tally add(TrafficSample sample) {
        for (Traffic traffic : sample.getRolesList()) {
            long[] row = counts[traffic.getRole().getNumber()];
            for (int bucket = 0; bucket < traffic.getLatenciesCount(); bucket++) {
                row[bucket] += traffic.getLatencies(bucket);
            }
            row[REQUESTS] += traffic.getRequests();
            row[FAILURES] += traffic.getFailures();
            row[BYTES] += traffic.getBytes();
            row[NANOS] += traffic.getNanos();
        }
        return this;
    }

    /** The roles that have had any steps. */
    public TrafficSample sample() {
        TrafficSample.Builder sample = TrafficSample.newBuilder();
        for (int role = 0; role < ROLES; role++) {
            if (counts[role][REQUESTS] > 0) {
                sample.addRoles(of(role));
            }
        }
        return sample.build();
    }

    public Traffic of(int role) {
        long[] row = counts[role];
        Traffic.Builder traffic = Traffic.newBuilder()
                .setRoleValue(role)
                .setRequests(row[REQUESTS])
                .setFailures(row[FAILURES])
                .setBytes(row[BYTES])
                .setNanos(row[NANOS]);
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            traffic.addLatencies(row[bucket]);
        }
        return traffic.build();
    }
}
