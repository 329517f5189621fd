/** Snapshots: the cut, the lazy copy of the tree, and the counts of shared objects. */
@NullMarked
package io.cairn.metadata.snapshot;

import org.jspecify.annotations.NullMarked;
