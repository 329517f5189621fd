/**
 * Follows the nodes' loads. Each {@link io.cairn.manager.balance.Tactic} proposes steps, and the
 * {@link io.cairn.manager.balance.Balancer} takes the cheapest, waits, and notes what came of them.
 */
@NullMarked
package io.cairn.manager.balance;

import org.jspecify.annotations.NullMarked;
