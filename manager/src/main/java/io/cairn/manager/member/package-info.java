/** Who belongs: which nodes and disks are up, and which nodes hold each Raft group. */
@NullMarked
package io.cairn.manager.member;

import org.jspecify.annotations.NullMarked;
