/** How many metadata shards there are, and which of them hands work to which. */
@NullMarked
package io.cairn.manager.shard;

import org.jspecify.annotations.NullMarked;
