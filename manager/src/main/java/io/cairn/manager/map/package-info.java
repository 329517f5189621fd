/** The cluster map as it is drafted, committed and handed out. */
@NullMarked
package io.cairn.manager.map;

import org.jspecify.annotations.NullMarked;
