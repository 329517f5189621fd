package io.cairn.cli.records;

import io.cairn.cli.command.Step;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Splits a stream after each newline. It never waits for more input than the next line needs. */
final class Lines {
    private final InputStream in;
    private final int maxBytes;
    private final Step beforeCompleting;
    private final byte[] buffer = new byte[64 << 10];
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private int position;
    private int end;

    /**
     * @param maxBytes of a line, with its newline
     * @param beforeCompleting runs before a last line that has no newline is given one
     */
    Lines(InputStream in, int maxBytes, Step beforeCompleting) {
        this.in = in;
        this.maxBytes = maxBytes;
        this.beforeCompleting = beforeCompleting;
    }

    /** The next line with its newline, or null at the end. One that is too long is {@code EFBIG}, and is not read on. */
    byte @Nullable [] next() throws IOException {
        line.reset();
        while (fill()) {
            int start = position;
            while (position < end && buffer[position] != '\n') {
                position++;
            }
            line.write(buffer, start, position - start);
            if (line.size() >= maxBytes) {
                throw new CairnException(
                        ErrorCode.EFBIG, "a record of this file has at most " + maxBytes + " bytes, with its newline");
            }
            if (position < end) {
                position++;
                return completed();
            }
        }
        if (line.size() == 0) {
            return null;
        }
        beforeCompleting.run();
        return completed();
    }

    private byte[] completed() {
        line.write('\n');
        return line.toByteArray();
    }

    /** The end is final: a terminal would be read on after it. */
    private boolean fill() throws IOException {
        if (position == end) {
            position = 0;
            end = in.read(buffer);
        }
        return end >= 0;
    }
}
