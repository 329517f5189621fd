/** What the roles tell those who watch a cluster: events, and the steps of requests. */
@NullMarked
package io.cairn.protocol.watch;

import org.jspecify.annotations.NullMarked;
