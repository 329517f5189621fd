/** Makes the shards' rows from a backup fit to be served. */
@NullMarked
package io.cairn.metadata.backup;

import org.jspecify.annotations.NullMarked;
