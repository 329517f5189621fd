package io.cairn.metadata.space;

import io.cairn.metadata.stored.Room;
import io.cairn.protocol.wire.Totals;

/** Totals as a quota counts them: with the trash, and with directories as files. */
record Load(long bytes, long files) {
    static final Load NONE = new Load(0, 0);

    static Load of(Totals totals) {
        return new Load(
                totals.getBytes() + totals.getTrashBytes(),
                totals.getFiles() + totals.getDirectories() + totals.getTrashFiles());
    }

    static Load of(Room room) {
        return new Load(room.getBytes(), room.getFiles());
    }

    Room toRoom() {
        return Room.newBuilder().setBytes(bytes).setFiles(files).build();
    }

    /** Neither may be negative. */
    Load minus(Load other) {
        return new Load(bytes - other.bytes, files - other.files);
    }

    Load dividedBy(int parts) {
        return new Load(bytes / parts, files / parts);
    }

    Load atLeast(Load other) {
        return new Load(Math.max(bytes, other.bytes), Math.max(files, other.files));
    }

    /** What does not grow fits in anything, even past a limit. */
    boolean fitsIn(Load room) {
        return bytes <= Math.max(0, room.bytes) && files <= Math.max(0, room.files);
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
