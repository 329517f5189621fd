/** The Google File System paper's experiment on slow links. */
@NullMarked
package io.cairn.bench.links;

import org.jspecify.annotations.NullMarked;
