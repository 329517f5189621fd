/** Copies the Raft groups of a running cluster into one file, and reads that file. */
@NullMarked
package io.cairn.node.backup;

import org.jspecify.annotations.NullMarked;
