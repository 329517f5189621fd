package io.cairn.storage.chain;

/** The paths that are taken only when something has gone wrong or changed. */
public enum Incident {
    MUTATION_RESENT,
    DUPLICATE_ANSWERED,
    NO_SPACE,
    CLIENTS_FORGOTTEN,
    READ_WAITED,
    READ_ALONE,
    LEASE_WAITED_OUT,
    LEASE_SURRENDERED,
    LOG_ADOPTED,
    LOG_REPLAYED,
    OBJECTS_COMPARED,
    SOURCE_DAMAGED,
    COPY_UNFIT,
    COPY_SPLIT,
    COPY_REMOVED
}
