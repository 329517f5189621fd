/** The commands for clusters of real machines. A Machine is this one, with the one node that it runs. */
@NullMarked
package io.cairn.cli.machine;

import org.jspecify.annotations.NullMarked;
