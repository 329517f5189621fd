/** This node's dealings with the manager and the other nodes: the map comes in, and reports go out. */
@NullMarked
package io.cairn.node.link;

import org.jspecify.annotations.NullMarked;
