/** What ties the metadata shards that run on this node to the other shards and to the manager. */
@NullMarked
package io.cairn.node.shard;

import org.jspecify.annotations.NullMarked;
