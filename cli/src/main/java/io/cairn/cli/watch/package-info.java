/** The commands that show what a cluster did: events, traces and the dashboard. */
@NullMarked
package io.cairn.cli.watch;

import org.jspecify.annotations.NullMarked;
