package io.cairn.client.check;

import io.cairn.client.cluster.Replicas;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.ScannedInode;
import java.io.IOException;
import java.util.List;

/** An object that a file must have, and what the disks said of it afterwards: one survey for each shard, or just one. */
public record SurveyedObject(ScannedInode file, ObjectId id, List<Replicas.Survey> surveys) {
    public boolean isLost() {
        return redundancy().isLost();
    }

    Redundancy redundancy() {
        return Code.isCoded(id.pool())
                ? new Shards(Code.of(id.pool()), storedLengthOf(file, id), surveys)
                : new Copies(surveys.get(0));
    }

    /** Whether the file, which may have been deleted or cut since it was scanned, must still have the object. */
    public boolean isStillNeeded(Inodes inodes) throws IOException {
        return inodes.find(inode())
                .filter(now -> Ranges.contains(now.getContent().getWrittenList(), id.index()))
                .filter(now -> Generations.shown(now.getContent(), id.index()).equals(id))
                .isPresent();
    }

    public long inode() {
        return Inodes.numberOf(file);
    }

    Layout layout() {
        return file.getContent().getLayout();
    }

    /** Where one of its bytes is in the file. */
    long positionOf(int offset) {
        return Extent.position(layout(), id.index(), offset);
    }

    /** How many of the file's bytes it covers. A record's overflow does not count, since the next object has it. */
    int length() {
        return lengthOf(file, id);
    }

    /** How many bytes matter of each of its copies or shards. */
    static int storedLengthOf(ScannedInode file, ObjectId id) {
        return Code.isCoded(id.pool())
                ? Code.of(id.pool()).shardLength(Generations.codedLength(file.getContent(), id.index()))
                : lengthOf(file, id);
    }

    private static int lengthOf(ScannedInode file, ObjectId id) {
        Content content = file.getContent();
        return Math.min(
                Generations.visibleLength(content, id.index()),
                Extent.lengthBefore(
                        content.getLayout(), id.index(), file.getAttributes().getSize()));
    }
}
