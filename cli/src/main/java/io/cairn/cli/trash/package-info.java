/** The commands that list, restore and purge what has been deleted. */
@NullMarked
package io.cairn.cli.trash;

import org.jspecify.annotations.NullMarked;
