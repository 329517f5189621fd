/** Serves the kernel's operations from the client library, and makes the kernel's caches obey the capabilities. */
@NullMarked
package io.cairn.mount.bridge;

import org.jspecify.annotations.NullMarked;
