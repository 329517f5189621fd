package io.cairn.storage.store;

import io.cairn.protocol.layout.ObjectId;

/** One row of a listing. */
public record ListedObject(ObjectId id, ObjectStat stat) {}
