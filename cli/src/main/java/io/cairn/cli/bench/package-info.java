/** Workloads that run alike on any {@link io.cairn.cli.bench.Subject}, and the command that runs them on Cairn. */
@NullMarked
package io.cairn.cli.bench;

import org.jspecify.annotations.NullMarked;
