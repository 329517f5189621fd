package io.cairn.client;

/** What a file is opened for. */
public enum Access {
    READ,
    WRITE,
    READ_WRITE,
    /** As {@link #READ_WRITE}, and a missing file is created empty. */
    CREATE,
    /** As {@link #CREATE}, and it fails if the name exists. */
    CREATE_NEW
}
