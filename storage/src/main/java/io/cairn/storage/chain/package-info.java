/** Chain replication as state machines that are handed their clock, network and store. Start at {@link io.cairn.storage.chain.DiskService}. */
@NullMarked
package io.cairn.storage.chain;

import org.jspecify.annotations.NullMarked;
