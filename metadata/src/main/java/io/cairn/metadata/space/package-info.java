/** Recursive totals, and the quotas that rest on them. */
@NullMarked
package io.cairn.metadata.space;

import org.jspecify.annotations.NullMarked;
