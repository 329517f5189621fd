package io.cairn.manager.balance;

import java.util.HashMap;
import java.util.Map;

/** Since when each of some conditions has held. */
public final class Streaks {
    private Map<Object, Long> earlier = Map.of();
    private Map<Object, Long> current = new HashMap<>();

    /** Starts a look. What the last one did not confirm is forgotten. */
    public void turn() {
        earlier = current;
        current = new HashMap<>();
    }

    /** Confirms a condition, and gives the time of its streak's first look. */
    long since(Object key, long now) {
        return current.computeIfAbsent(key, _ -> earlier.getOrDefault(key, now));
    }
}
