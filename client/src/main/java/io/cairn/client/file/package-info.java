/** Internal: open files. Buffers, claims, read-ahead and record append turn their bytes into requests to objects. */
@NullMarked
package io.cairn.client.file;

import org.jspecify.annotations.NullMarked;
