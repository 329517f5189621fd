package io.cairn.manager.balance;

import io.cairn.manager.map.Draft;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Something that the balancer could do.
 *
 * @param gain the load that it is predicted to take off a node, which ranks steps of equal cost
 * @param subjects what it bears on. No other step touches those until it has cooled down.
 */
public record Step(
        Cost cost,
        double gain,
        String action,
        String reason,
        Set<String> subjects,
        Duration coolDown,
        Gauge gauge,
        Consumer<Draft> change) {
    /** From the cheapest. */
    public enum Cost {
        ROLE,
        COPY,
        MOVE
    }

    public static String node(String name) {
        return "node " + name;
    }

    /** Or the manager, which is Raft group 0. */
    public static String shard(int id) {
        return "shard " + id;
    }

    /** A load or a share, as reasons and effects give it. */
    public static String figure(double value) {
        return String.format(Locale.ROOT, "%.2f", value);
    }
}
