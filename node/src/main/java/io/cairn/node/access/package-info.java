/** What a node must know to judge storage tokens. */
@NullMarked
package io.cairn.node.access;

import org.jspecify.annotations.NullMarked;
