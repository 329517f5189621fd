package io.cairn.mount.bridge;

import io.cairn.client.file.FileHandle;

/** One of the kernel's open files. Unless it is direct, its reads and writes go through the kernel's pages. */
record OpenFile(FileHandle handle, boolean writable, boolean direct, OpenInode inode, FileLocks locks) {}
