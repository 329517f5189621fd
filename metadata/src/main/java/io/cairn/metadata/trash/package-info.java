/** How deleted names are stored, and which of them are purged next. */
@NullMarked
package io.cairn.metadata.trash;

import org.jspecify.annotations.NullMarked;
