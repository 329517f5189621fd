/** Wires the logs and the dashboard into a node, and joins all nodes' answers for an administrator. */
@NullMarked
package io.cairn.node.watch;

import org.jspecify.annotations.NullMarked;
