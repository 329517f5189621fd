/** What all commands share: Subcommand, the global options, and parallel tasks. */
@NullMarked
package io.cairn.cli.command;

import org.jspecify.annotations.NullMarked;
