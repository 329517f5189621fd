package io.cairn.system.fault.history;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Decides exactly whether the calls on one register are linearizable, given that no value is written twice. That makes
 * a search needless: the register must hold a value from the first end to the last start among the calls that have it,
 * and no other value can have its turn in that time.
 */
public final class Linearizability {
    private record Turn(long value, long firstEnd, long lastStart) {
        static Turn of(List<Call> calls) {
            return new Turn(
                    calls.getFirst().value(),
                    calls.stream().mapToLong(Call::end).min().orElseThrow(),
                    calls.stream().mapToLong(Call::start).max().orElseThrow());
        }

        /** If not, all its calls overlap, and any instant that they share will do. */
        boolean lasts() {
            return firstEnd < lastStart;
        }
    }

    private Linearizability() {}

    /** What is wrong, if anything. The first value must have a write too. */
    public static Optional<String> check(List<Call> calls) {
        List<Turn> turns = new ArrayList<>();
        for (List<Call> ofValue :
                calls.stream().collect(groupingBy(Call::value)).values()) {
            Optional<String> fault = checkOrigin(ofValue);
            if (fault.isPresent()) {
                return fault;
            }
            turns.add(Turn.of(ofValue));
        }
        turns.sort(comparingLong(Turn::firstEnd));
        NavigableMap<Long, Turn> lasting = new TreeMap<>();
        for (Turn turn : turns) {
            // Of the turns that began before this one's last start, only the latest can reach past its first end.
            Map.Entry<Long, Turn> earlier = lasting.lowerEntry(turn.lastStart());
            if (earlier != null && earlier.getValue().lastStart() > turn.firstEnd()) {
                return Optional.of("stale read, or a write lost or done twice: %d was there both before and after %d"
                        .formatted(earlier.getValue().value(), turn.value()));
            }
            if (turn.lasts()) {
                lasting.put(turn.firstEnd(), turn);
            }
        }
        return Optional.empty();
    }

    /**
     * Those of some linearizable calls, all ended, that bear on later ones. A value that was there before the last call
     * began can never be read again, unless it is that call's.
     */
    public static List<Call> stillRelevant(List<Call> calls) {
        Optional<Call> last =
                calls.stream().filter(call -> call.end() != Call.OPEN).max(comparingLong(Call::start));
        Set<Long> gone = last.stream()
                .flatMap(end -> calls.stream().filter(call -> call.end() < end.start() && call.value() != end.value()))
                .map(Call::value)
                .collect(toSet());
        return calls.stream().filter(call -> !gone.contains(call.value())).toList();
    }

    private static Optional<String> checkOrigin(List<Call> ofValue) {
        long value = ofValue.getFirst().value();
        List<Call> writes = ofValue.stream().filter(Call::isWrite).toList();
        if (writes.isEmpty()) {
            return Optional.of(value + " was read, but nobody wrote it, or its writer was told of a refusal");
        }
        if (writes.size() > 1) {
            return Optional.of(
                    "the change to " + value + " can succeed only once, but did so " + writes.size() + " times");
        }
        return ofValue.stream()
                .filter(call -> call.end() < writes.getFirst().start())
                .findAny()
                .map(_ -> value + " was read before it was written");
    }
}
