package io.cairn.storage.store;

import com.google.protobuf.ByteString;

/** A change to the opaque records that are committed together with objects. */
public sealed interface RecordChange {
    record Put(ByteString key, ByteString value) implements RecordChange {}

    record Delete(ByteString key) implements RecordChange {}

    /** Costs a scan of the range, recently deleted keys included. Frequent trimming should delete known keys. */
    record DeleteRange(KeyRange range) implements RecordChange {}
}
