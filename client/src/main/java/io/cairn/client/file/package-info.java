/** Internal: turns the bytes of a file into reads and writes of objects. */
@NullMarked
package io.cairn.client.file;

import org.jspecify.annotations.NullMarked;
