/** Rotating files of records, whose disk may hang without holding anybody up. */
@NullMarked
package io.cairn.node.log;

import org.jspecify.annotations.NullMarked;
