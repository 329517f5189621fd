/** The kernel's FUSE protocol, with nothing of Cairn in it: a Connection reads Operations from a Device and writes Replies. */
@NullMarked
package io.cairn.mount.fuse;

import org.jspecify.annotations.NullMarked;
