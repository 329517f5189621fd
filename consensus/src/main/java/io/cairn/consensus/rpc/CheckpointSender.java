package io.cairn.consensus.rpc;

import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.ratis.proto.RaftProtos.FileChunkProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.server.storage.RaftStorageDirectory;
import org.apache.ratis.statemachine.SnapshotInfo;

/** Sends a checkpoint, piece by piece, to a follower that the log no longer reaches. */
final class CheckpointSender {
    private CheckpointSender() {}

    static void send(LogAppender appender, SnapshotInfo checkpoint) throws IOException {
        FollowerInfo follower = appender.getFollower();
        for (var piece : appender.newInstallSnapshotRequests(UUID.randomUUID().toString(), checkpoint)) {
            follower.updateLastRpcSendTime(false);
            InstallSnapshotReplyProto reply = appender.getServerRpc().installSnapshot(relocated(piece));
            follower.updateLastRpcResponseTime();
            if (reply.getResult() == InstallSnapshotResult.ALREADY_INSTALLED) {
                break;
            }
            if (reply.getResult() != InstallSnapshotResult.SUCCESS) {
                appender.onFollowerTerm(reply.getTerm());
                throw new IOException("the follower refused a checkpoint: " + reply.getResult());
            }
        }
        follower.setSnapshotIndex(checkpoint.getIndex());
        follower.setAttemptedToInstallSnapshot();
        appender.getLeaderState().onFollowerSuccessAppendEntries(follower);
    }

    /** Ratis accepts only files from the directory that it replaces on installing, so checkpoints lie elsewhere. */
    private static InstallSnapshotRequestProto relocated(InstallSnapshotRequestProto piece) {
        InstallSnapshotRequestProto.Builder builder = piece.toBuilder();
        for (FileChunkProto.Builder chunk : builder.getSnapshotChunkBuilder().getFileChunksBuilderList()) {
            Path name = Path.of(chunk.getFilename()).getFileName();
            chunk.setFilename(RaftStorageDirectory.STATE_MACHINE_DIR_NAME + "/" + name);
        }
        return builder.build();
    }
}
