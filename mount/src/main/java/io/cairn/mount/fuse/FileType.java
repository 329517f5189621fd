package io.cairn.mount.fuse;

import java.util.stream.Stream;

/** The type bits of {@code st_mode}. */
public enum FileType {
    FIFO(0010000),
    CHARACTER_DEVICE(0020000),
    DIRECTORY(0040000),
    BLOCK_DEVICE(0060000),
    FILE(0100000),
    SYMLINK(0120000),
    SOCKET(0140000);

    private static final int S_IFMT = 0170000;

    final int bits;

    FileType(int bits) {
        this.bits = bits;
    }

    static FileType of(int mode) {
        return Stream.of(values())
                .filter(type -> type.bits == (mode & S_IFMT))
                .findFirst()
                .orElseThrow();
    }
}
