package io.cairn.client.file;

import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Layout;

/** Where a file's bytes are at one moment, and how many there are. */
record View(long size, Content content) {
    Layout layout() {
        return content.getLayout();
    }

    /** How many bytes of a range the file has. */
    int lengthWithin(long position, int length) {
        return (int) Math.max(0, Math.min(length, size - position));
    }
}
