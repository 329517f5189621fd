package io.cairn.metadata.space;

import io.cairn.metadata.state.Inode;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.wire.Totals;

/** What an inode adds to the totals of the directory that it counts in, and arithmetic on totals. */
public final class Weights {
    public static final Totals NOTHING = Totals.getDefaultInstance();

    private Weights() {}

    /** For a directory, with as much of its tree as it has reported. */
    public static Totals of(Inode inode) {
        EntryRecord record = inode.stored();
        long size = inode.attributes().getSize();
        Totals.Builder own = Totals.newBuilder();
        if (inode.place().isOrphan()) {
            own.setTrashFiles(1).setTrashBytes(size);
        } else if (inode.isDirectory()) {
            own.setDirectories(1);
        } else if (!record.getUncounted()) {
            own.setFiles(1).setBytes(size).setSnapshotBytes(record.getIsCopy() ? size : 0);
        }
        return inode.isDirectory() ? plus(own.build(), minus(record.getTotals(), record.getUnreported())) : own.build();
    }

    /** Makes a record that of a snapshot's copy, which has none of the source's trash. */
    public static EntryRecord.Builder asCopy(EntryRecord.Builder record) {
        if (record.hasTotals()) {
            Totals.Builder totals = record.getTotalsBuilder();
            totals.setSnapshotBytes(totals.getBytes()).clearTrashBytes().clearTrashFiles();
        }
        return record.setIsCopy(true).clearRemains().clearTrashNames().clearUnreported();
    }

    static Totals plus(Totals a, Totals b) {
        return sum(a, b, 1);
    }

    static Totals minus(Totals a, Totals b) {
        return sum(a, b, -1);
    }

    private static Totals sum(Totals a, Totals b, int sign) {
        return Totals.newBuilder()
                .setBytes(a.getBytes() + sign * b.getBytes())
                .setFiles(a.getFiles() + sign * b.getFiles())
                .setDirectories(a.getDirectories() + sign * b.getDirectories())
                .setSnapshotBytes(a.getSnapshotBytes() + sign * b.getSnapshotBytes())
                .setTrashBytes(a.getTrashBytes() + sign * b.getTrashBytes())
                .setTrashFiles(a.getTrashFiles() + sign * b.getTrashFiles())
                .build();
    }
}
