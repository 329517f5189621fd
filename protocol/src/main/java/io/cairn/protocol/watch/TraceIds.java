package io.cairn.protocol.watch;

import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Gives one client's requests the ids that nodes log them by. An id is the client's random number (32 bits), a mark
 * that asks nodes to keep the request however busy they are (1), and a count from 1 (31). It is written {@code
 * 9f3a61c2-17}; with a count of 0 it is written {@code 9f3a61c2}, and stands for all the client's requests.
 */
public final class TraceIds {
    private static final long MARK = 1L << 31;
    private static final long COUNT = MARK - 1;
    private static final Pattern TEXT = Pattern.compile("(\\p{XDigit}{8})(?:-([0-9]{1,10}))?");

    private final long client = (long) ThreadLocalRandom.current().nextInt() << Integer.SIZE;
    private volatile long mark;
    private long count;

    /** Only one thread may call this. */
    public long next() {
        count = count == COUNT ? 1 : count + 1;
        return client | mark | count;
    }

    /** Marks all further ids, and gives the one that stands for them all. */
    public long markAll() {
        mark = MARK;
        return client;
    }

    public static String format(long id) {
        return String.format("%08x", id >>> Integer.SIZE) + ((id & COUNT) == 0 ? "" : "-" + (id & COUNT));
    }

    /** Throws {@link IllegalArgumentException} if the text is not an id. */
    public static long parse(String text) {
        Matcher parts = TEXT.matcher(text.strip());
        long count = !parts.matches() ? -1 : parts.group(2) == null ? 0 : Long.parseLong(parts.group(2));
        if (count < 0 || count > COUNT) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not the id of a request, such as 9f3a61c2-17, or of a client, such as 9f3a61c2");
        }
        return Long.parseUnsignedLong(parts.group(1), 16) << Integer.SIZE | count;
    }

    /** Whether a request is the one that is wanted, or belongs to the client that is. */
    public static boolean matches(long wanted, long id) {
        long ignored = (wanted & COUNT) == 0 ? MARK | COUNT : MARK;
        return ((wanted ^ id) & ~ignored) == 0;
    }

    static boolean isMarked(long id) {
        return (id & MARK) != 0;
    }
}
