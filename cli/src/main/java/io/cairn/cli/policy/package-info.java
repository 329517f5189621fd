/** The command that shows and sets a directory's policy. */
@NullMarked
package io.cairn.cli.policy;

import org.jspecify.annotations.NullMarked;
