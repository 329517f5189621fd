/** Copies frozen bytes into an object of another pool, so that any number of nodes may do so at once. */
@NullMarked
package io.cairn.node.fill;

import org.jspecify.annotations.NullMarked;
