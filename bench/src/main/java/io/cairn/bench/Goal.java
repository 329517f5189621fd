package io.cairn.bench;

/** What Cairn aims for in a row. */
sealed interface Goal {
    /** So many times better than the best peer of the run. */
    record TimesBest(int factor) implements Goal {}

    record TimesPeer(int factor, String peer) implements Goal {}

    record ShareOfLimit(int percent, Limit limit) implements Goal {}

    record Figure(int value) implements Goal {}
}
