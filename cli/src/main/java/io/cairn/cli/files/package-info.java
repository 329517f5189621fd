/** The commands that follow their coreutils namesakes. */
@NullMarked
package io.cairn.cli.files;

import org.jspecify.annotations.NullMarked;
