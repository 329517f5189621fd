/**
 * A replicated, ordered key-value store, on which the manager and each metadata shard keep their state.
 *
 * <p>A process has one {@link io.cairn.consensus.GroupHost}, which holds its member of each
 * {@link io.cairn.consensus.Group}. The member that leads is handed a {@link io.cairn.consensus.Leadership}. It decides
 * each request in a {@link io.cairn.consensus.Transaction}, against a state that includes the changes still in flight,
 * and replies from the commit's callback. The log carries only the resulting puts and deletes, so followers run none
 * of the owner's code.
 *
 * <p>This package is the interface. {@code leader} is the leader's logic, free of threads and I/O; {@code ratis} runs
 * it on Raft, over the transport of {@code rpc} and the files of {@code disk}; {@code memory} runs it for tests and
 * simulators.
 */
@NullMarked
package io.cairn.consensus;

import org.jspecify.annotations.NullMarked;
