package io.cairn.cli.bench;

import java.util.Arrays;
import java.util.Locale;

/** Repeated measurements of one thing; at least one. */
public final class Samples {
    private final double[] sorted;

    private Samples(double[] sorted) {
        this.sorted = sorted;
    }

    public static Samples of(double... values) {
        return new Samples(Arrays.stream(values).sorted().toArray());
    }

    public int count() {
        return sorted.length;
    }

    public double median() {
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    /** The least sample that so many in a hundred do not exceed. */
    public double percentile(int percent) {
        return sorted[(int) Math.ceilDiv((long) sorted.length * percent, 100) - 1];
    }

    /** Half the distance from the least to the greatest, as a share of the median. */
    public double spread() {
        return median() == 0 ? 0 : (sorted[sorted.length - 1] - sorted[0]) / 2 / median();
    }

    /** A figure with three significant digits, or all its whole ones. */
    public static String format(double value) {
        int decimals = value == 0 ? 0 : Math.max(0, 2 - (int) Math.floor(Math.log10(value)));
        return String.format(Locale.ROOT, "%,." + decimals + "f", value);
    }
}
