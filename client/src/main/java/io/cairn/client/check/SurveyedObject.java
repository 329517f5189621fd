package io.cairn.client.check;

import io.cairn.client.cluster.Replicas;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.ScannedInode;
import java.io.IOException;
import java.util.BitSet;
import java.util.stream.Stream;

/** An object that a file must have, and what its replicas said of it afterwards. */
public record SurveyedObject(ScannedInode file, ObjectId id, Replicas.Survey survey) {
    /** Whether its whole group is lost, or the group is there without it. */
    public boolean isLost() {
        return survey.copies().isEmpty()
                ? survey.map().isLost(survey.group())
                : present().findAny().isEmpty();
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

    static int lengthOf(ScannedInode file, ObjectId id) {
        Content content = file.getContent();
        return Math.min(
                Generations.visibleLength(content, id.index()),
                Extent.lengthBefore(
                        content.getLayout(), id.index(), file.getAttributes().getSize()));
    }

    boolean isSound() {
        return !survey.copies().isEmpty()
                && survey.copies().stream()
                        .allMatch(copy -> copy.exists()
                                && copy.mendedBlocks() == 0
                                && copy.damaged().isEmpty());
    }

    boolean isDegraded() {
        int wanted = survey.map()
                .pools()
                .getOrDefault(id.pool(), Pool.getDefaultInstance())
                .getReplicas();
        return !survey.copies().isEmpty() && survey.copies().size() < wanted;
    }

    /** The blocks that no serving copy has sound. */
    BitSet damagedEverywhere() {
        BitSet blocks = new BitSet();
        present().forEach(copy -> blocks.or(copy.damaged()));
        present().forEach(copy -> blocks.and(copy.damaged()));
        return blocks;
    }

    int storedLength() {
        return present().mapToInt(Replicas.Copy::length).min().orElse(0);
    }

    /** Whether a disk that does not serve now, and has not been given up, may have a better copy. */
    boolean awaitsAnotherCopy() {
        return survey.group().getMembersList().stream()
                .filter(member -> member.getState() != Member.State.SERVING)
                .map(member -> survey.map().disks().get(member.getDisk()))
                .anyMatch(disk -> disk != null && !disk.getOut());
    }

    private Stream<Replicas.Copy> present() {
        return survey.copies().stream().filter(Replicas.Copy::exists);
    }
}
