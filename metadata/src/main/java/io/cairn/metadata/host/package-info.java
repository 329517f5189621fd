/** What a term is given of its surroundings: a thread, a way to commit, and a line to the other shards. */
@NullMarked
package io.cairn.metadata.host;

import org.jspecify.annotations.NullMarked;
