package io.cairn.storage.store;

/** An object's length, holes included, and the stamp of its last change. */
public record ObjectStat(long length, Stamp stamp) {}
