/** The cluster map, and the placement that is computed from it. */
@NullMarked
package io.cairn.protocol.map;

import org.jspecify.annotations.NullMarked;
