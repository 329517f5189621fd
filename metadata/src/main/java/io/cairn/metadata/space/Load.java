package io.cairn.metadata.space;

import io.cairn.protocol.wire.Totals;

/** Totals as a quota counts them: with the trash, and with directories as files. */
record Load(long bytes, long files) {
    static final Load NONE = new Load(0, 0);

    static Load of(Totals totals) {
        return new Load(
                totals.getBytes() + totals.getTrashBytes(),
                totals.getFiles() + totals.getDirectories() + totals.getTrashFiles());
    }

    /** It saturates, since a few thousand sparse files can add up to more than a long holds. */
    Load plus(Load other) {
        return new Load(sum(bytes, other.bytes), sum(files, other.files));
    }

    Load growth() {
        return new Load(Math.max(0, bytes), Math.max(0, files));
    }

    private static long sum(long a, long b) {
        return b > 0 && a > Long.MAX_VALUE - b ? Long.MAX_VALUE : a + b;
    }
}
