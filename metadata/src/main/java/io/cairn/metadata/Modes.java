package io.cairn.metadata;

/** The bits of a mode. */
final class Modes {
    static final int ALL = 07777;
    static final int SETUID = 04000;
    static final int SETGID = 02000;
    static final int STICKY = 01000;
    static final int PERMISSIONS = 0777;
    static final int OWNER_WRITE_SEARCH = 0300;
    static final int GROUP_EXECUTE = 010;
    static final int OTHER_EXECUTE = 001;

    private Modes() {}

    static boolean has(int mode, int bits) {
        return (mode & bits) == bits;
    }
}
