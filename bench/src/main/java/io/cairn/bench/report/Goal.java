package io.cairn.bench.report;

/** What Cairn aims for in a row. */
public sealed interface Goal {
    /** So many times better than the best peer of the run. */
    record TimesBest(int factor) implements Goal {}

    record TimesPeer(int factor, String peer) implements Goal {}

    /** So many times the appends per second of a peer's one writer that syncs each, going by its median time. */
    record TimesAppender(int factor, String peer) implements Goal {}

    record ShareOfPeer(int percent, String peer) implements Goal {}

    record ShareOfLimit(int percent, Limit limit) implements Goal {}

    record Figure(int value) implements Goal {}
}
