/** The manager role. Manager takes requests, and while it leads a Term decides each epoch of the cluster map. */
@NullMarked
package io.cairn.manager;

import org.jspecify.annotations.NullMarked;
