/** What a leader does unasked. */
@NullMarked
package io.cairn.metadata.upkeep;

import org.jspecify.annotations.NullMarked;
