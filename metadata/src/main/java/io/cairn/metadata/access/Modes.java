package io.cairn.metadata.access;

/** The bits of a mode. */
public final class Modes {
    static final int ALL = 07777;
    public static final int SETUID = 04000;
    static final int SETGID = 02000;
    public static final int STICKY = 01000;
    public static final int PERMISSIONS = 0777;
    public static final int OWNER_WRITE_SEARCH = 0300;
    public static final int GROUP_EXECUTE = 010;
    public static final int OTHER_EXECUTE = 001;

    private Modes() {}

    public static boolean has(int mode, int bits) {
        return (mode & bits) == bits;
    }
}
