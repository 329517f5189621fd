/** The event log: this node's events, and copies of other nodes'. */
@NullMarked
package io.cairn.node.events;

import org.jspecify.annotations.NullMarked;
