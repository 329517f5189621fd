package io.cairn.simulator.sharing;

/** A safeguard that the simulated world takes away, to show that the checks notice. */
enum Sabotage {
    NONE,
    /** The kernel says that it has emptied its cache, and has not. */
    IGNORED_RECALLS,
    /** A frozen client's clock stands still, so that its lease seems to last. */
    STOPPED_CLOCK,
    /** The janitor cuts a dead writer's file at the committed size, whatever it had synced. */
    NO_TAIL_RECOVERY,
    /** An object runs a mutation again when it is repeated. */
    NO_DUPLICATE_FILTER
}
