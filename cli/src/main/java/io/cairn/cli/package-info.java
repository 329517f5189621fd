/** The cairn command: Main parses a command line and runs one of the Commands. */
@NullMarked
package io.cairn.cli;

import org.jspecify.annotations.NullMarked;
