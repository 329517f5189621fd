/** The limits on a file's content, the ids that are reserved for it, and the chores that it leaves for a node. */
@NullMarked
package io.cairn.metadata.content;

import org.jspecify.annotations.NullMarked;
