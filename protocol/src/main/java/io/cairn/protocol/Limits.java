package io.cairn.protocol;

/** Sizes that clients and nodes agree on. */
public final class Limits {
    public static final int NAME_BYTES = 255;
    /** For a whole path, and for the target of a symbolic link. */
    public static final int PATH_BYTES = 4095;

    public static final long FILE_BYTES = 1L << 50;
    /** For one read or write of an object. */
    public static final int TRANSFER_BYTES = 16 << 20;

    private Limits() {}
}
