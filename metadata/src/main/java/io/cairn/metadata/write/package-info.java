/** How a file's bytes are claimed, committed, truncated and recovered, and who may lock it. */
@NullMarked
package io.cairn.metadata.write;

import org.jspecify.annotations.NullMarked;
