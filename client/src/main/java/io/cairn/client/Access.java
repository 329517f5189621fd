package io.cairn.client;

/** What a file is opened for. */
public enum Access {
    READ,
    WRITE,
    READ_WRITE,
    /** As {@link #READ_WRITE}, and a missing file is created empty, with mode 0644. */
    CREATE
}
