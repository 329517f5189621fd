package io.cairn.protocol.layout;

/** The hash behind all placement. Stored data is found by it, so golden vectors freeze every bit. */
public final class StableHash {
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private StableHash() {}

    /** Hashes an ordered pair. */
    public static long of(long first, long second) {
        return mix(mix(first + GOLDEN_RATIO) + second * GOLDEN_RATIO);
    }

    // The shifts and multipliers are those of SplitMix64, under which each input bit flips half the output bits.
    private static long mix(long value) {
        long mixed = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
        return mixed ^ (mixed >>> 31);
    }
}
