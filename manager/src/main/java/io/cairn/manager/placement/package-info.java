/** Which disks should hold each placement group, and which copies are made first. */
@NullMarked
package io.cairn.manager.placement;

import org.jspecify.annotations.NullMarked;
