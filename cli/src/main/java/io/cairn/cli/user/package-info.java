/** The commands that add, list and revoke users. */
@NullMarked
package io.cairn.cli.user;

import org.jspecify.annotations.NullMarked;
