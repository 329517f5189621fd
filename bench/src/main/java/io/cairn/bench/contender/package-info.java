/** How to start Cairn and each of its peers. */
@NullMarked
package io.cairn.bench.contender;

import org.jspecify.annotations.NullMarked;
