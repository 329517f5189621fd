/**
 * Who may cache, buffer and lock what. {@code docs/capabilities.md} has the rules.
 *
 * <p>{@code Claims} and {@code Locks} are stored. {@code Leases}, with their {@code Interests} and {@code Recalls}, are
 * the leader's memory, which {@code Capabilities} gathers. Each try at a request has a {@code Guard}: it is told each
 * {@code Need}, recalls what is in the way, and says whether the request must wait. If not, a {@code Grantor} gives
 * what the request merely wants.
 *
 * <p>Nothing here has a thread or a timer.
 */
@NullMarked
package io.cairn.metadata.capability;

import org.jspecify.annotations.NullMarked;
