package io.cairn.metadata.span;

import io.cairn.protocol.wire.MetadataRequest;

/** A request that is safe to repeat, for another shard. */
record Call(int shard, MetadataRequest request) {}
