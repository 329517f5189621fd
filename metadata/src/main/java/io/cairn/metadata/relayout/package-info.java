/** Finds the files that do not follow their policy, and leads a node through copying them. */
@NullMarked
package io.cairn.metadata.relayout;

import org.jspecify.annotations.NullMarked;
