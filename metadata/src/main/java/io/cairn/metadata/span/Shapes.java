package io.cairn.metadata.span;

import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.wire.Attributes;

/** The part of a directory's record that other shards may keep copies of. Its place belongs to it too. */
public final class Shapes {
    private Shapes() {}

    /** A copy, in which all that counts is zero. */
    public static EntryRecord of(EntryRecord directory) {
        Attributes all = directory.getAttributes();
        EntryRecord.Builder shape = EntryRecord.newBuilder()
                .setAttributes(Attributes.newBuilder()
                        .setInode(all.getInode())
                        .setType(all.getType())
                        .setMode(all.getMode())
                        .setUid(all.getUid())
                        .setGid(all.getGid())
                        .setReadOnly(all.getReadOnly())
                        .setHasXattrs(all.getHasXattrs()));
        if (directory.hasPolicy()) {
            shape.setPolicy(directory.getPolicy());
        }
        if (directory.hasPartition()) {
            shape.setPartition(directory.getPartition());
        }
        if (directory.hasLastName()) {
            shape.setLastName(directory.getLastName());
        }
        return shape.build();
    }

    /** As comparing their copies, which every change of a name would have to build. */
    static boolean areSame(EntryRecord first, EntryRecord second) {
        Attributes a = first.getAttributes();
        Attributes b = second.getAttributes();
        return a.getInode() == b.getInode()
                && a.getMode() == b.getMode()
                && a.getUid() == b.getUid()
                && a.getGid() == b.getGid()
                && a.getReadOnly() == b.getReadOnly()
                && a.getHasXattrs() == b.getHasXattrs()
                && first.getPolicy().equals(second.getPolicy())
                && first.getPartition().equals(second.getPartition())
                && first.getLastName().equals(second.getLastName());
    }

    static boolean isDirectory(EntryRecord entry) {
        return entry.getAttributes().getType() == Attributes.Type.DIRECTORY;
    }
}
