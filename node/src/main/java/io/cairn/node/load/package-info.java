/** Measures how much of its CPU, network and disk space a node has left, from what Linux says under /proc and /sys. */
@NullMarked
package io.cairn.node.load;

import org.jspecify.annotations.NullMarked;
