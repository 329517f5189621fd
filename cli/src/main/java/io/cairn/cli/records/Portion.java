package io.cairn.cli.records;

import io.cairn.cli.console.Units;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The part of a file that tail prints.
 *
 * @param fromStart whether it begins with line or byte number {@code count}, instead of being the last so many
 */
record Portion(boolean inLines, boolean fromStart, long count) {
    static final int PIECE_BYTES = 256 << 10;

    /** A file that is read at any position. */
    interface Source {
        /** Fills the buffer, unless the file ends first. */
        void read(ByteBuffer target, long position) throws IOException;
    }

    /** Reads {@code 20}, {@code +20} or {@code 1K}. */
    static Portion parse(boolean inLines, String text) {
        try {
            return new Portion(inLines, text.startsWith("+"), Units.parseSize(text.replaceFirst("^[+-]", "")));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "'%s' is not a number of %s, such as 20 or +1".formatted(text, inLines ? "lines" : "bytes"), e);
        }
    }

    /** Where to start reading. It is never past the end. */
    long start(Source file, long size) throws IOException {
        if (fromStart) {
            return inLines ? 0 : Math.min(size, toSkip());
        }
        return inLines && count > 0 ? startOfLastLines(file, size) : Math.max(0, size - count);
    }

    /** How many lines or bytes from the start of reading are not printed. They may be yet to come. */
    long toSkipFrom(long start) {
        return fromStart ? toSkip() - start : 0;
    }

    /** Moves past as many of those as a piece has, and gives how many are left. */
    long skip(ByteBuffer piece, long toSkip) {
        long left = toSkip;
        while (left > 0 && piece.hasRemaining()) {
            if (piece.get() == '\n' || !inLines) {
                left--;
            }
        }
        return left;
    }

    private long toSkip() {
        return Math.max(0, count - 1);
    }

    /** The last byte belongs to the last line, whether or not it is a newline. */
    private long startOfLastLines(Source file, long size) throws IOException {
        ByteBuffer piece = ByteBuffer.allocate(PIECE_BYTES);
        long found = 0;
        for (long end = size - 1; end > 0; end -= PIECE_BYTES) {
            long start = Math.max(0, end - PIECE_BYTES);
            file.read(piece.clear().limit((int) (end - start)), start);
            for (int i = piece.position() - 1; i >= 0; i--) {
                if (piece.get(i) == '\n' && ++found == count) {
                    return start + i + 1;
                }
            }
        }
        return 0;
    }
}
