/** Internal: what a client may cache. Its lease, its interests in inodes, and the recalls that take them back. */
@NullMarked
package io.cairn.client.capability;

import org.jspecify.annotations.NullMarked;
