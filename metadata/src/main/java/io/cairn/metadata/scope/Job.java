package io.cairn.metadata.scope;

import io.cairn.metadata.state.Refusal;

/** A step of background work. It is tried from the start until it has all that it needs of other shards. */
@FunctionalInterface
public interface Job {
    /** The scope is a node's, with no session. No snapshot watches its transaction. */
    void attempt(Scope scope) throws Refusal;
}
