package io.cairn.storage;

import io.cairn.protocol.watch.Recorder;
import io.cairn.protocol.watch.Span;
import io.cairn.protocol.wire.Effect;
import io.cairn.protocol.wire.Forward;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.ObjectName;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.protocol.wire.TraceStep.Role;

/** What a disk records of its requests, and of the mutations that come down a chain. */
final class Tracing {
    private Tracing() {}

    static Span begin(Recorder recorder, String user, StorageRequest request, int payloadBytes) {
        if (request.hasChain()) {
            return Span.NONE;
        }
        boolean changes = request.hasMutation();
        Mutation mutation = request.getMutation();
        String operation = (changes ? mutation.getChangeCase() : request.getOperationCase()).name();
        ObjectName object = changes
                ? objectOf(mutation)
                : (request.hasCheck() ? request.getCheck() : request.getRead()).getObject();
        return recorder.begin(request.getTrace(), changes ? Role.HEAD : Role.REPLICA, operation, user)
                .aboutObject(request.getGroup(), object.getContent(), object.getIndex())
                .carrying(changes ? payloadBytes : request.getRead().getLength());
    }

    static Span beginBehindHead(Recorder recorder, Forward forward, boolean tail, int bytes) {
        // A refusal, and the head's own bookkeeping, change no object.
        if (forward.getEntry().getEffectsCount() == 0) {
            return Span.NONE;
        }
        Effect effect = forward.getEntry().getEffects(0);
        return recorder.begin(
                        forward.getTrace(),
                        tail ? Role.TAIL : Role.MIDDLE,
                        effect.getKind().name(),
                        "")
                .aboutObject(
                        0, effect.getObject().getContent(), effect.getObject().getIndex())
                .carrying(bytes);
    }

    private static ObjectName objectOf(Mutation mutation) {
        return switch (mutation.getChangeCase()) {
            case WRITE -> mutation.getWrite().getObject();
            case APPEND -> mutation.getAppend().getObject();
            case CUT -> mutation.getCut().getObject();
            case COPY -> mutation.getCopy().getObject();
            default -> ObjectName.getDefaultInstance();
        };
    }
}
