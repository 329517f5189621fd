package io.cairn.protocol.map;

/**
 * Each restore from a backup starts a new range of epochs, chain versions and stamps. So any such number tells what is
 * from before a restore from what came after.
 */
public final class Restores {
    private static final int RANGE_BITS = 40;

    private Restores() {}

    /** How many restores came before a number. */
    public static long before(long number) {
        return number >>> RANGE_BITS;
    }

    /** The start of the range that a number is in. */
    public static long rangeOf(long number) {
        return before(number) << RANGE_BITS;
    }

    /** The start of the next range. */
    public static long rangeAfter(long number) {
        return (before(number) + 1) << RANGE_BITS;
    }
}
