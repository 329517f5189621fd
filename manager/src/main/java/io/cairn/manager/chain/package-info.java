/** The manager's side of chain replication, as rules that keep no state and read no clock. */
@NullMarked
package io.cairn.manager.chain;

import org.jspecify.annotations.NullMarked;
