/** Who may read and change a disk's objects. */
@NullMarked
package io.cairn.storage.access;

import org.jspecify.annotations.NullMarked;
