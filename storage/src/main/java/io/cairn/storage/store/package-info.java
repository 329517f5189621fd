/** What one disk offers the rest of storage: objects and ordered records, changed by atomic commits. */
@NullMarked
package io.cairn.storage.store;

import org.jspecify.annotations.NullMarked;
