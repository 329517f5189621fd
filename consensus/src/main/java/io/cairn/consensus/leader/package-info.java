/**
 * The leader's logic: transactions, batches in flight, the cache and the lease. It is handed its clock, log and store.
 */
@NullMarked
package io.cairn.consensus.leader;

import org.jspecify.annotations.NullMarked;
