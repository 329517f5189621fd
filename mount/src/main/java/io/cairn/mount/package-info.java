/** Cairn as a directory: a Mount serves one, and a MountedDirectory is one as other processes see it. */
@NullMarked
package io.cairn.mount;

import org.jspecify.annotations.NullMarked;
