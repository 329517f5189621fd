/** What a client may cache: its lease, its interests in inodes, and the recalls that take them back. */
@NullMarked
package capability;

import org.jspecify.annotations.NullMarked;
