package io.cairn.client.file;

import io.cairn.protocol.wire.Content;
import java.io.IOException;

/** The metadata side of a run of writes. */
public interface Destination {
    /** Makes sure that the object at a position may be written, and gives the content to write it under. */
    Content prepare(long position) throws IOException;

    /** Makes bytes that are now durable in their objects a part of the file. */
    void commit(long start, long end) throws IOException;

    /** Gives up bytes that will never be committed. */
    void abandon();
}
