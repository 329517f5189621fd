package io.cairn.mount.fuse;

import java.nio.ByteBuffer;

/** What the kernel offered in its first request, and what is agreed with it. */
public record Handshake(int major, int minor, long offered) {
    /** The most that one read or write carries. */
    public static final int MAX_TRANSFER = 1 << 20;

    private static final int MAJOR = 7;
    private static final int MINOR = 39;
    /** Of Linux 4.20, the first to send more than 128 KiB at once. */
    private static final int OLDEST_MINOR = 28;

    private static final long ASYNC_READ = 1;
    private static final long POSIX_LOCKS = 1 << 1;
    private static final long BIG_WRITES = 1 << 5;
    private static final long FLOCK_LOCKS = 1 << 10;
    private static final long AUTO_INVAL_DATA = 1 << 12;
    private static final long DO_READDIRPLUS = 1 << 13;
    private static final long READDIRPLUS_AUTO = 1 << 14;
    private static final long ASYNC_DIO = 1 << 15;
    private static final long PARALLEL_DIROPS = 1 << 18;
    private static final long MAX_PAGES = 1 << 22;
    private static final long CACHE_SYMLINKS = 1 << 23;
    private static final long INIT_EXT = 1 << 30;
    private static final long DIRECT_IO_ALLOW_MMAP = 1L << 36;
    private static final long HAS_SYNCFS = 1L << 44;

    /** Without ATOMIC_O_TRUNC and HANDLE_KILLPRIV, the kernel itself clears setuid on all but a direct write. */
    private static final long WANTED = ASYNC_READ
            | POSIX_LOCKS
            | BIG_WRITES
            | FLOCK_LOCKS
            | AUTO_INVAL_DATA
            | DO_READDIRPLUS
            | READDIRPLUS_AUTO
            | ASYNC_DIO
            | PARALLEL_DIROPS
            | MAX_PAGES
            | CACHE_SYMLINKS
            | INIT_EXT
            | DIRECT_IO_ALLOW_MMAP
            | HAS_SYNCFS;

    private static final short BACKGROUND_REQUESTS = 64;
    private static final short CONGESTED_REQUESTS = 48;
    /** A transfer that does not start at a page's border takes one page more. The kernel may allow fewer. */
    private static final short PAGES = MAX_TRANSFER / 4096 + 1;

    static Handshake read(ByteBuffer in) {
        int major = in.getInt();
        int minor = in.getInt();
        in.getInt();
        long offered = Integer.toUnsignedLong(in.getInt());
        return new Handshake(major, minor, (offered & INIT_EXT) == 0 ? offered : offered | (long) in.getInt() << 32);
    }

    /** Whether a file that is open for direct I/O can be mapped and shared, as from Linux 6.6. */
    public boolean mapsDirectFiles() {
        return (offered & DIRECT_IO_ALLOW_MMAP) != 0;
    }

    boolean isSupported() {
        return major == MAJOR && minor >= OLDEST_MINOR;
    }

    void writeAnswer(ByteBuffer out) {
        long agreed = offered & WANTED;
        out.putInt(MAJOR).putInt(MINOR).putInt(MAX_TRANSFER).putInt((int) agreed);
        out.putShort(BACKGROUND_REQUESTS).putShort(CONGESTED_REQUESTS);
        out.putInt(MAX_TRANSFER).putInt(1).putShort(PAGES).putShort((short) 0);
        out.putInt((int) (agreed >>> 32)).put(new byte[28]);
    }
}
