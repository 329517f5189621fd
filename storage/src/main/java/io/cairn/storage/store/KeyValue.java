package io.cairn.storage.store;

import com.google.protobuf.ByteString;

/** One record. */
public record KeyValue(ByteString key, ByteString value) {}
