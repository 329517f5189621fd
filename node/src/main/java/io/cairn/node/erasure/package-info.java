/** Erasure coding: the coder, the writing and decoding of shards, and their repair. */
@NullMarked
package io.cairn.node.erasure;

import org.jspecify.annotations.NullMarked;
