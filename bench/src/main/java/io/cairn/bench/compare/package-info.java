/** Tables of work, which the contenders do in turns. */
@NullMarked
package io.cairn.bench.compare;

import org.jspecify.annotations.NullMarked;
