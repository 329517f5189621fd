/**
 * Ratis's messages over a {@link io.cairn.consensus.Transport}, sent and handled on the caller's thread where that
 * cannot block.
 */
@NullMarked
package io.cairn.consensus.rpc;

import org.jspecify.annotations.NullMarked;
