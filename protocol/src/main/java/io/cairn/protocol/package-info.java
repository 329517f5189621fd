/** What clients and nodes share. This package has the one exception that crosses the wire, and the limits. */
@NullMarked
package io.cairn.protocol;

import org.jspecify.annotations.NullMarked;
