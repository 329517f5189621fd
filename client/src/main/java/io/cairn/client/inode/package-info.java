/** The file system by inode number, as a mount needs it: cached names and attributes, and buffered creates. */
@NullMarked
package inode;

import org.jspecify.annotations.NullMarked;
