package io.cairn.system.fault.history;

/** A read or write of a register, between two monotonic times in nanoseconds. */
public record Call(boolean isWrite, long value, long start, long end) {
    /** The end of a write that failed, and so may take effect at any later time or never. */
    public static final long OPEN = Long.MAX_VALUE;

    public static Call write(long value, long start, long end) {
        return new Call(true, value, start, end);
    }

    public static Call read(long value, long start, long end) {
        return new Call(false, value, start, end);
    }
}
