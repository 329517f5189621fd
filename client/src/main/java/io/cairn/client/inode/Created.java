package io.cairn.client.inode;

import io.cairn.client.file.FileHandle;

/** A file that is open since its creation. */
public record Created(Found found, FileHandle handle) {}
