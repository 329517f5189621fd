/** What a user reads and types: output, errors, tables, JSON, sizes and durations. */
@NullMarked
package io.cairn.cli.console;

import org.jspecify.annotations.NullMarked;
