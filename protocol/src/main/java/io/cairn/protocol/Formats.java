package io.cairn.protocol;

import io.cairn.protocol.wire.ErrorCode;

/** Refuses what another release has stored. docs/formats.md has the formats, and the rules for changing one. */
public final class Formats {
    /** Of the manager's and the shards' tables. */
    public static final long TABLES = 1;

    /** In every Raft group, the table whose one row is that version. */
    public static final int VERSION_TABLE = 1;

    private Formats() {}

    /** Call it before anything else of the subject is read or changed. Versions are compared as they are printed. */
    public static void require(Object subject, Object found, long known) throws CairnException {
        if (!found.toString().equals(Long.toString(known))) {
            throw new CairnException(
                    ErrorCode.EINVAL,
                    "%s has format %s, and this Cairn reads %s. Run the Cairn that wrote it."
                            .formatted(subject, found, known));
        }
    }
}
