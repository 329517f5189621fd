/** The cluster's state, in numbers and in plain words. */
@NullMarked
package io.cairn.manager.status;

import org.jspecify.annotations.NullMarked;
