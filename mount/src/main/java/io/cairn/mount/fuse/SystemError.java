package io.cairn.mount.fuse;

import java.io.IOException;

/** A system call that failed. */
public final class SystemError extends IOException {
    private static final long serialVersionUID = 1;

    private final int number;

    SystemError(String attempt, int number) {
        super(attempt + ": " + Libc.describe(number));
        this.number = number;
    }

    public boolean is(Errno errno) {
        return number == errno.number;
    }
}
