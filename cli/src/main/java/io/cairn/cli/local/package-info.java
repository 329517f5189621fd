/** A cluster of node processes on this machine: LocalCluster starts and stops it. */
@NullMarked
package io.cairn.cli.local;

import org.jspecify.annotations.NullMarked;
