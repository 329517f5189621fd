package io.cairn.simulator.sharing;

import io.cairn.system.fault.history.Call;

/** One call of a program's, between two of the world's moments. */
final class Act {
    final Machine client;
    final String what;
    final long start;

    /** A call that failed may take effect at any later time, or never. */
    long end = Call.OPEN;

    /** Whether the program was told that the change is safe. Otherwise it was killed, or told of a failure. */
    boolean durable;

    Act(Machine client, String what, long start) {
        this.client = client;
        this.what = what;
        this.start = start;
    }

    boolean precedes(Act other) {
        return end < other.start;
    }

    /** Whether this is a change that the reader's client may have shown it, and then lost. */
    boolean mayMislead(Act read) {
        return !durable && client.equals(read.client) && start < read.end;
    }

    @Override
    public String toString() {
        return "%s by %s (#%d to %s)".formatted(what, client, start, end == Call.OPEN ? "never" : "#" + end);
    }
}
