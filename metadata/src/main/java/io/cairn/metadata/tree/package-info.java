/** The rules of each operation on names and attributes, and the {@code TreeEditor} through which they all write. */
@NullMarked
package io.cairn.metadata.tree;

import org.jspecify.annotations.NullMarked;
