package io.cairn.mount.fuse;

/** The flags of open(2). Those that are read here are the same on x86-64 and aarch64. */
public record OpenFlags(int bits) {
    private static final int O_WRONLY = 1;
    private static final int O_ACCMODE = 3;
    private static final int O_EXCL = 0200;
    private static final int O_TRUNC = 01000;
    private static final int O_APPEND = 02000;
    private static final int O_DSYNC = 010000;

    public boolean reads() {
        return (bits & O_ACCMODE) != O_WRONLY;
    }

    public boolean writes() {
        return (bits & O_ACCMODE) != 0;
    }

    public boolean isExclusive() {
        return (bits & O_EXCL) != 0;
    }

    public boolean truncates() {
        return (bits & O_TRUNC) != 0;
    }

    public boolean appends() {
        return (bits & O_APPEND) != 0;
    }

    /** O_SYNC includes O_DSYNC. */
    public boolean syncs() {
        return (bits & O_DSYNC) != 0;
    }
}
