/** What the command line asks for. */
@NullMarked
package io.cairn.bench.options;

import org.jspecify.annotations.NullMarked;
