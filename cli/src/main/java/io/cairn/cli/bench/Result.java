package io.cairn.cli.bench;

/**
 * What one run of a trial gave.
 *
 * @param value the figure, in the workload's unit
 * @param work the MiB, operations or entries that were done
 * @param cpuSeconds what the watched processes used meanwhile
 * @param tailMillis the time within which 99% of the steps ended
 */
public record Result(double value, long work, double cpuSeconds, double tailMillis) {
    Result withValue(double other) {
        return new Result(other, work, cpuSeconds, tailMillis);
    }
}
