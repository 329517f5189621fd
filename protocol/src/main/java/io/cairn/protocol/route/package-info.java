/** What a metadata request is about. Clients guess its shard from that, and shards refer it on. */
@NullMarked
package io.cairn.protocol.route;

import org.jspecify.annotations.NullMarked;
