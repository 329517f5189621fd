package io.cairn.simulator.sharing;

import io.cairn.system.fault.history.Call;
import io.cairn.system.fault.history.Linearizability;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The history of one thing that holds a number, at first 0. It must be linearizable, except that a change which was
 * never synced may be late or lost. Even such a change stays once another client has seen it, and never covers a later one.
 */
final class Register {
    /** What a change wrote whose result nobody learned. */
    static final long UNKNOWN = -1;

    private record Access(Act act, long value) {}

    private final String name;
    private final List<Access> writes = new ArrayList<>();
    private final List<Access> reads = new ArrayList<>();

    Register(String name) {
        this.name = name;
        Act creation = new Act(null, "the start", -1);
        creation.end = 0;
        creation.durable = true;
        wrote(creation, 0);
    }

    void wrote(Act act, long value) {
        writes.add(new Access(act, value));
    }

    void read(Act act, long value) {
        reads.add(new Access(act, value));
    }

    /** Whether a write of this value can have come after a change, and before the end of a read. */
    boolean mayFollow(long value, Act change, Act read) {
        return writes.stream()
                .anyMatch(write ->
                        write.value() == value && !write.act().precedes(change) && !read.precedes(write.act()));
    }

    void check(World world) {
        List<Access> durable =
                writes.stream().filter(write -> write.act().durable).toList();
        List<Access> sound = soundReads();
        for (Access read : reads) {
            Act overwritten = latestOther(durable, read);
            Act seenOtherwise = latestOther(sound, read);
            world.require(
                    writes.stream().anyMatch(write -> explains(write, read, overwritten, seenOtherwise)),
                    "%s found %d in %s, after %s and %s",
                    read.act(),
                    read.value(),
                    name,
                    overwritten,
                    seenOtherwise);
        }
    }

    /** An exact check, for a register to which nothing but 0 is written twice. It leaves the zeros to the other. */
    void checkDistinctValues(World world) {
        List<Call> calls = new ArrayList<>();
        Set<Long> values = new HashSet<>();
        for (Access write : writes) {
            Act act = write.act();
            if (write.value() > 0 && values.add(write.value())) {
                calls.add(Call.write(write.value(), act.start, act.durable ? act.end : Call.OPEN));
            }
        }
        soundReads().stream()
                .filter(read -> values.contains(read.value()))
                .forEach(read -> calls.add(Call.read(read.value(), read.act().start, read.act().end)));
        Linearizability.check(calls).ifPresent(fault -> world.require(false, "in %s, %s", name, fault));
    }

    private List<Access> soundReads() {
        List<Act> unsynced =
                writes.stream().map(Access::act).filter(act -> !act.durable).toList();
        return reads.stream()
                .filter(read -> unsynced.stream().noneMatch(act -> act.mayMislead(read.act())))
                .toList();
    }

    private static boolean explains(Access write, Access read, Act overwritten, Act seenOtherwise) {
        Act act = write.act();
        return (write.value() == read.value() || (write.value() == UNKNOWN && read.value() > 0))
                && !read.act().precedes(act)
                && (overwritten == null || !act.precedes(overwritten))
                && (seenOtherwise == null || !act.durable || !act.precedes(seenOtherwise));
    }

    /** Of the accesses with another value that ended before the read, the last to begin. */
    private static Act latestOther(List<Access> accesses, Access read) {
        Act latest = null;
        for (Access access : accesses) {
            Act act = access.act();
            if (access.value() != read.value()
                    && act.precedes(read.act())
                    && (latest == null || act.start > latest.start)) {
                latest = act;
            }
        }
        return latest;
    }
}
