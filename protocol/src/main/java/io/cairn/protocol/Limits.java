package io.cairn.protocol;

import java.time.Duration;

/** Sizes that clients and nodes agree on. */
public final class Limits {
    public static final int NAME_BYTES = 255;
    /** For a whole path, and for the target of a symbolic link. */
    public static final int PATH_BYTES = 4095;

    public static final long FILE_BYTES = 1L << 50;
    /** For one read or write of an object. */
    public static final int TRANSFER_BYTES = 16 << 20;

    /** How far a file that is under no quota may grow before its writer asks whether that is still so. */
    public static final int UNASKED_GROWTH = 32 << 20;

    /** The longest that a policy can keep deleted files. */
    public static final Duration TRASH_TIME = Duration.ofDays(3650);

    /** What one step of copying an object covers. */
    public static final int COPY_STEP_BYTES = 1 << 20;

    public static final int EVENTS_PER_REPLY = 1000;
    public static final int STEPS_PER_TRACE = 5000;

    private Limits() {}
}
