package io.cairn.cli.bench;

/**
 * What one run of a trial gave.
 *
 * @param value the figure, in the workload's unit
 * @param work the MiB, operations or entries that were done
 * @param cpuSeconds what the watched processes used meanwhile
 */
public record Result(double value, long work, double cpuSeconds) {
    Result withValue(double other) {
        return new Result(other, work, cpuSeconds);
    }
}
