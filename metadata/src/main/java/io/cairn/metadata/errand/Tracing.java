package io.cairn.metadata.errand;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.metadata.capability.Obstacle;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.state.Unfilled;
import io.cairn.metadata.stored.Answer;
import io.cairn.metadata.stored.SessionRecord;
import io.cairn.metadata.tree.Inspection;
import io.cairn.protocol.layout.StableHash;
import io.cairn.protocol.watch.Recorder;
import io.cairn.protocol.watch.Span;
import io.cairn.protocol.wire.ClientProcess;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.SetLock;
import io.cairn.protocol.wire.SlowOperation;
import io.cairn.protocol.wire.TraceStep;

/** What a shard records of its requests, and says of those that other clients hold up. */
public final class Tracing {
    private static final int MAX_PATH_BYTES = 400;
    private static final ByteString ELLIPSIS = ByteString.copyFromUtf8("...");

    private Tracing() {}

    public static Span begin(Recorder recorder, Identity caller, MetadataRequest request) {
        if (isPoll(request)) {
            return Span.NONE;
        }
        String operation = request.getOperationCase().name();
        Span span = recorder.begin(request.getTrace(), TraceStep.Role.SHARD, operation, caller.getName());
        if (request.hasSetLock()) {
            SetLock set = request.getSetLock();
            long owner =
                    StableHash.of(request.getId().getClient(), set.getLock().getOwner());
            span.partOfWait(StableHash.of(owner, set.getInode()));
        }
        return span;
    }

    public static void end(Span span, Answer answer) {
        if (answer.hasFailure()) {
            span.refused(answer.getFailure().getCode());
        } else {
            span.aboutInode(answer.getReply().getAttributes().getInode()).succeeded();
        }
    }

    static SlowOperation describe(Reader reader, MetadataRequest request, Obstacle obstacle) {
        SlowOperation.Builder slow = SlowOperation.newBuilder().setWaitsFor(obstacle.what());
        long session = request.hasId() ? request.getId().getClient() : request.getHolder();
        if (session != 0) {
            slow.setClient(clientOf(reader, session));
        }
        if (obstacle.holder() != 0) {
            slow.setHolder(clientOf(reader, obstacle.holder()));
        }
        try {
            ByteString path = Inspection.pathIn(new Tree(reader), obstacle.inode());
            slow.setPath(
                    path.size() > MAX_PATH_BYTES
                            ? ELLIPSIS.concat(path.substring(path.size() - MAX_PATH_BYTES))
                            : path);
        } catch (Refusal | Unfilled _) {
            slow.setWaitsFor(obstacle.what() + " (inode " + Long.toUnsignedString(obstacle.inode()) + ")");
        }
        return slow.build();
    }

    static ClientProcess clientOf(Reader reader, long session) {
        SessionRecord record = reader.get(Tables.SESSIONS, Key.of(session));
        return record == null
                ? ClientProcess.newBuilder().setUser("a client that has left").build()
                : record.getProcess().toBuilder().setUser(record.getOwner()).build();
    }

    /** These go on in an idle cluster, or wait on purpose, and would only blur the figures. */
    private static boolean isPoll(MetadataRequest request) {
        return switch (request.getOperationCase()) {
            case RENEW_LEASE, RENEW_SESSION, GET_CHORES, FIND_RELAYOUTS, OPERATION_NOT_SET -> true;
            case OPEN -> request.getOpen().hasAfterVersion();
            default -> false;
        };
    }
}
