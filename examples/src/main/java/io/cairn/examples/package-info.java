/** Short programs that use Cairn. The script examples/run starts one. */
@NullMarked
package io.cairn.examples;

import org.jspecify.annotations.NullMarked;
