/** Starts each {@link io.cairn.bench.Contender} as real processes, measures them in turns, and reports the ratios. */
@NullMarked
package io.cairn.bench;

import org.jspecify.annotations.NullMarked;
