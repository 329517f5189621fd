/**
 * A member's files: its state in RocksDB, checkpoints of that state, and the care that the Raft log needs to survive
 * power loss.
 */
@NullMarked
package io.cairn.consensus.disk;

import org.jspecify.annotations.NullMarked;
