/** The table of operations, and the steps of those that join several subjects. */
@NullMarked
package io.cairn.metadata.operation;

import org.jspecify.annotations.NullMarked;
