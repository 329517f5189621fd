package io.cairn.manager.balance;

import java.util.function.ToDoubleFunction;

/**
 * The figure that a step is to lower. It is read as the step is taken, and again after the cool-down.
 *
 * @param share gives NaN for as long as the step is still being carried out
 * @param watchedNode if not empty, the second reading is this node's load, which a later leader can take too
 */
public record Gauge(String name, ToDoubleFunction<Situation> share, String watchedNode) {
    public Gauge(String name, ToDoubleFunction<Situation> share) {
        this(name, share, "");
    }

    public static Gauge loadOf(String node) {
        return new Gauge("the load of " + node, situation -> situation.loads().of(node), node);
    }

    /** For a role that moves from one node to another. */
    static Gauge loadUnder(String role, String from, String to) {
        return new Gauge(
                "the load under " + role, situation -> situation.loads().of(from), to);
    }
}
