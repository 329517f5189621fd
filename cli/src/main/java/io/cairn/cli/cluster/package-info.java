/** The commands that start, stop and report on a cluster. */
@NullMarked
package io.cairn.cli.cluster;

import org.jspecify.annotations.NullMarked;
