/** Internal: the file system by inode number, as a mount needs it, with cached names and buffered creates. */
@NullMarked
package io.cairn.client.inode;

import org.jspecify.annotations.NullMarked;
