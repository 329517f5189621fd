/** One process of a cluster: NodeConfig describes it, Node wires its roles together and NodeMain runs it. */
@NullMarked
package io.cairn.node;

import org.jspecify.annotations.NullMarked;
