package io.cairn.client.check;

import static io.cairn.client.cluster.Futures.await;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Replicas;
import io.cairn.client.file.ContentObjects;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.AbandonGroups;
import io.cairn.protocol.wire.AcceptLoss;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.GroupsAbandoned;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.WriteObject;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Gives data up, file by file, and abandons the lost groups last of all. Until then their disks can still come back,
 * and save the files that an interrupted run has not reached.
 */
final class Loss {
    private static final int PIECE_BYTES = 1 << 20;

    private final Cluster cluster;
    private final Inodes inodes;

    /** The groups that the manager called lost before the check, and that have been lost whenever it looked. */
    private final Set<Long> groups;

    Loss(Cluster cluster, Inodes inodes, List<Long> lostGroups) {
        this.cluster = cluster;
        this.inodes = inodes;
        this.groups = new HashSet<>(lostGroups);
    }

    void notice(Replicas.Survey survey) {
        if (!survey.map().isLost(survey.group())) {
            groups.remove(survey.group().getId());
        }
    }

    /** Makes a lost object a hole. False if its group may yet come back, or the file has been deleted. */
    boolean acceptWhole(SurveyedObject object) throws IOException {
        if (object.surveys().stream()
                .anyMatch(survey -> survey.copies().isEmpty()
                        && !groups.contains(survey.group().getId()))) {
            return false;
        }
        return record(object, List.of(Ranges.of(object.id().index(), object.id().index() + 1)));
    }

    /**
     * Writes zeros over damaged blocks. False if a sound copy may yet come back, or the file has been cut. A shared
     * object is left too, since other files would read the zeros with nobody told.
     */
    boolean acceptBlocks(SurveyedObject object, int start, int end) throws IOException {
        Content content = object.file().getContent();
        if (!(object.redundancy() instanceof Copies copies)
                || copies.awaitsAnotherDisk()
                || content.hasCutAt()
                || !Generations.isOwnWritten(content, object.id().index())) {
            return false;
        }
        int stop = Math.min(end, copies.storedLength());
        // A write in the era of an unfinished recovery would pass for its cut, so the era is not raised to that.
        long era = content.getEra();
        boolean zeroed = (era > 0 && zero(object, era - 1, start, stop)) || zero(object, era, start, stop);
        return zeroed && record(object, List.of());
    }

    /** Call it once every file has been seen. Returns how many groups started again. */
    int abandonGroups() throws IOException {
        if (groups.isEmpty()) {
            return 0;
        }
        NodeRequest request = NodeRequest.newBuilder()
                .setAbandonGroups(AbandonGroups.newBuilder().addAllGroups(groups))
                .build();
        return await(cluster.askAnyNode(request, GroupsAbandoned.parser())).getGroupsCount();
    }

    /** False if the object is in a later era. */
    private boolean zero(SurveyedObject object, long era, int start, int end) throws IOException {
        try {
            for (int at = start; at < end; at += PIECE_BYTES) {
                int length = Math.min(PIECE_BYTES, end - at);
                ByteBuf zeros = EventLoops.BUFFERS.directBuffer(length).writeZero(length);
                WriteObject.Builder write =
                        WriteObject.newBuilder().setEra(era).setOffset(at).setMustExist(true);
                await(ContentObjects.write(cluster.backend(), object.id(), write, zeros));
            }
            return true;
        } catch (CairnException e) {
            if (e.code() == ErrorCode.STALE_ERA) {
                return false;
            }
            throw e;
        }
    }

    /** Also sets the file's mtime, so that backups see the change. */
    private boolean record(SurveyedObject object, List<Range> holes) throws IOException {
        AcceptLoss.Builder accept =
                AcceptLoss.newBuilder().setInode(object.inode()).addAllObjects(holes);
        try {
            await(inodes.metadata().change(MetadataRequest.newBuilder().setAcceptLoss(accept)));
            return true;
        } catch (CairnException e) {
            if (e.code() == ErrorCode.ESTALE) {
                return false;
            }
            throw e;
        }
    }
}
