package io.cairn.node.requests;

/** How many steps may still be written to the disk. It spares the disk under load, and lets a burst through whole. */
final class Allowance {
    /** About 40 KB. */
    private static final int PER_SECOND = 400;

    private static final int BURST = 32_768;

    private int steps = BURST;

    void addSecond() {
        steps = Math.min(BURST, steps + PER_SECOND);
    }

    /** What each of so many units may write. What one leaves is shared again in the next second. */
    int shareOf(int units) {
        return Math.max(0, steps) / units;
    }

    void spend(int written) {
        steps -= written;
    }
}
