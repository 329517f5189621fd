package io.cairn.system.fault;

import java.util.List;

/**
 * The medians of a figure in each third of a run. Caches and pools fill in the first, so only the last two are compared.
 */
record Trend(long first, long middle, long last) {
    static final int LEAST_SAMPLES = 3;

    private static final int TOLERATED_PERCENT = 10;

    static Trend of(List<Long> samples) {
        int third = samples.size() / 3;
        return new Trend(
                median(samples.subList(0, third)),
                median(samples.subList(third, samples.size() - third)),
                median(samples.subList(samples.size() - third, samples.size())));
    }

    /** A small figure may also vary by so much. */
    boolean isFlat(long noise) {
        return last - middle <= Math.max(noise, middle * TOLERATED_PERCENT / 100);
    }

    private static long median(List<Long> samples) {
        return samples.stream().sorted().toList().get(samples.size() / 2);
    }
}
