/** What a shard stores, and how it is read. Nothing here knows who asks. */
@NullMarked
package io.cairn.metadata.state;

import org.jspecify.annotations.NullMarked;
