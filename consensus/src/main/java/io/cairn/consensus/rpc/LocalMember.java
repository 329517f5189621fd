package io.cairn.consensus.rpc;

import java.io.IOException;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;

/** What the traffic of a group needs from the member that it passes through, besides Ratis. */
public interface LocalMember {
    /** Called after each request for a vote, whose answer must not count until this member's own vote is durable. */
    void campaigning() throws IOException;

    boolean isCandidate();

    /** Called before a reply that may follow a change of term or vote. */
    void syncVote() throws IOException;

    /** Called when entries or a checkpoint arrive, before Ratis sees them. Must not block. */
    void receivingEntries();

    /** Early word, for most entries of a leader but not all, that one is committed. Must not block. */
    void committed(LogEntryProto entry);

    /** Hands a piece of a checkpoint to Ratis. */
    InstallSnapshotReplyProto install(InstallSnapshotRequestProto piece) throws IOException;
}
