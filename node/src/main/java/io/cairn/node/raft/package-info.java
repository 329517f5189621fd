/** This node's members of Raft groups, opened, checked and closed as the map says. */
@NullMarked
package io.cairn.node.raft;

import org.jspecify.annotations.NullMarked;
