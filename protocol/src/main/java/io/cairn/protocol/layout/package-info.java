/** How a file's bytes map to objects, and how they are checksummed. */
@NullMarked
package io.cairn.protocol.layout;

import org.jspecify.annotations.NullMarked;
