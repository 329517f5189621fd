/** The commands that mount and unmount, and the background process that serves a mount. */
@NullMarked
package io.cairn.cli.mount;

import org.jspecify.annotations.NullMarked;
