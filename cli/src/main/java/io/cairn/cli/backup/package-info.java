/** The commands that back up and restore the metadata. */
@NullMarked
package io.cairn.cli.backup;

import org.jspecify.annotations.NullMarked;
