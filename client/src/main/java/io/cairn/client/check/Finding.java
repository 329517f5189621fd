package io.cairn.client.check;

import com.google.protobuf.ByteString;

/**
 * One thing that a check found, or did.
 *
 * @param path one of the inode's paths, byte for byte; empty if the root does not reach it
 * @param offset where in the file the bytes concerned start
 * @param length 0 if the finding is not about bytes. For a whole object of a striped file it spans the units of
 *     other objects too.
 * @param detail in plain words
 */
public record Finding(Kind kind, long inode, ByteString path, long offset, long length, String detail) {
    public enum Kind {
        /** The inode's records disagree with one another. */
        INCONSISTENT,
        /** No copy of the bytes is left. */
        LOST,
        /** The bytes fail their checksums in every copy that is up. */
        DAMAGED,
        /** No copy of the bytes is up, but one may come back. */
        UNAVAILABLE,
        /** One copy is missing or damaged, and others are sound. */
        BAD_COPY,
        /** A copy was damaged, and is sound again. */
        MENDED,
        /** The loss of the bytes was accepted, and they now read as zeros. */
        ZEROED;

        /** Whether the file, or a part of it, cannot be used. */
        public boolean isDamage() {
            return this == INCONSISTENT || this == LOST || this == DAMAGED || this == UNAVAILABLE;
        }
    }
}
