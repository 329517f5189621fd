package io.cairn.client;

/** A path and what it names. A symbolic link's status is its own, not its target's. */
public record DirectoryEntry(CairnPath path, FileStatus status) {}
