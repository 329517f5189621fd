package io.cairn.simulator;

/** A safeguard that the simulated store or clock takes away, to show that the checks notice. */
enum Sabotage {
    NONE,
    /** The store calls commits durable before it has synced them. */
    NO_SYNC,
    /** A node's clock jumps past all leases whenever it gets a map. */
    NO_LEASE_WAIT,
    /** The store never finds a client's answers. */
    NO_DUPLICATE_FILTER
}
