/** The real leader logic over a log and a store in memory, driven step by step by tests and simulators. */
@NullMarked
package io.cairn.consensus.memory;

import org.jspecify.annotations.NullMarked;
