/** One shard's part in what concerns them all: mail, exact totals, and snapshots that span shards. */
@NullMarked
package io.cairn.metadata.council;

import org.jspecify.annotations.NullMarked;
