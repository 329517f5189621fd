/** Makes new Raft groups from a backup and from what the disks hold, and has every node turn to them. */
@NullMarked
package io.cairn.node.restore;

import org.jspecify.annotations.NullMarked;
