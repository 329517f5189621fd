/** Copies existing files into the layout that their policy asks for, on the node that leads the shard. */
@NullMarked
package io.cairn.node.relayout;

import org.jspecify.annotations.NullMarked;
