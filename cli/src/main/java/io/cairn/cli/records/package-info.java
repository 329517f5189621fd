/** Commands that use a file as a log: adding lines to its end, and following them. */
@NullMarked
package io.cairn.cli.records;

import org.jspecify.annotations.NullMarked;
