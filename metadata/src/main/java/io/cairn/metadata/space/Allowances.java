package io.cairn.metadata.space;

import io.cairn.metadata.stored.Allowance;
import io.cairn.metadata.stored.Count;
import io.cairn.metadata.stored.Revoke;
import io.cairn.metadata.stored.Room;
import io.cairn.protocol.map.Births;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The room under quotas that this shard may use without asking, where there are several. A new leader has none. */
public final class Allowances {
    private static final int MAX_QUOTAS = 1 << 14;
    private static final int MAX_SERIALS = 64;

    private static final class Held {
        private Count count = Count.getDefaultInstance();

        /** Those that have been added. Up to the floor, all count as such. */
        private final NavigableSet<Long> serials = new TreeSet<>();

        private long floor;

        private Room limits = Room.getDefaultInstance();
        private Load free = Load.NONE;
    }

    private final Map<Long, Held> byQuota = new HashMap<>();

    /** By the shard that made them, the latest of the counts that were forgotten. Nothing up to it is accepted. */
    private final Map<Integer, Count> forgotten = new HashMap<>();

    /** A count that is missing takes the room away, and bars no later allowance. */
    public void revoke(Revoke revoke) {
        Held held = of(revoke.getQuota());
        if (!revoke.hasCount()) {
            held.free = Load.NONE;
        } else if (isLater(revoke.getCount(), held.count)) {
            begin(held, revoke.getCount());
        }
    }

    /** It may be given again, or late. */
    void accept(long quota, Allowance allowance) {
        Held held = of(quota);
        if (isLater(allowance.getCount(), held.count)) {
            begin(held, allowance.getCount());
        }
        if (allowance.getCount().equals(held.count)
                && allowance.getSerial() > held.floor
                && held.serials.add(allowance.getSerial())) {
            held.floor = held.serials.size() > MAX_SERIALS ? held.serials.removeFirst() : held.floor;
            held.limits = allowance.getLimits();
            held.free = held.free.plus(Load.of(allowance.getGranted()));
        }
    }

    Load free(long quota, Room limits) {
        Held held = byQuota.get(quota);
        return held == null || !held.limits.equals(limits) ? Load.NONE : held.free;
    }

    void spend(long quota, Load load) {
        Held held = byQuota.get(quota);
        if (held != null) {
            held.free = held.free.minus(load).growth();
        }
    }

    private Held of(long quota) {
        if (byQuota.size() >= MAX_QUOTAS && !byQuota.containsKey(quota)) {
            byQuota.forEach((other, held) ->
                    forgotten.merge(Births.shardOf(other), held.count, (a, b) -> isLater(a, b) ? a : b));
            byQuota.clear();
        }
        return byQuota.computeIfAbsent(quota, _ -> {
            Held held = new Held();
            held.count = forgotten.getOrDefault(Births.shardOf(quota), held.count);
            held.floor = Long.MAX_VALUE;
            return held;
        });
    }

    private static void begin(Held held, Count count) {
        held.count = count;
        held.floor = 0;
        held.serials.clear();
        held.free = Load.NONE;
    }

    private static boolean isLater(Count a, Count b) {
        return a.getTerm() != b.getTerm() ? a.getTerm() > b.getTerm() : a.getNumber() > b.getNumber();
    }
}
