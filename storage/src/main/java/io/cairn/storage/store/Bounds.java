package io.cairn.storage.store;

/** Refuses offsets and lengths past the limits of {@link ObjectStore}. */
final class Bounds {
    private Bounds() {}

    static void checkLength(long length) {
        check("an object's length", length, ObjectStore.MAX_OBJECT_LENGTH);
    }

    static void checkTransfer(long offset, int length) {
        check("an offset in an object", offset, ObjectStore.MAX_OBJECT_LENGTH);
        check("the length of a read or write", length, ObjectStore.MAX_TRANSFER_LENGTH);
    }

    private static void check(String what, long value, long limit) {
        if (value < 0 || value > limit) {
            throw new IllegalArgumentException("%s must be from 0 to %d, but is %d".formatted(what, limit, value));
        }
    }
}
