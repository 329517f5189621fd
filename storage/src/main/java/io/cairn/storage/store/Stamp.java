package io.cairn.storage.store;

/** What a change leaves on its object: the writer's era and the mutation's number. The store only keeps it. */
public record Stamp(long era, long chainVersion, long sequence) {}
