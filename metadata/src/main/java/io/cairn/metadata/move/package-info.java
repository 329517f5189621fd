/** Changes which shard owns what: measures load, chooses what to shed, and moves, splits and merges directories. */
@NullMarked
package io.cairn.metadata.move;

import org.jspecify.annotations.NullMarked;
