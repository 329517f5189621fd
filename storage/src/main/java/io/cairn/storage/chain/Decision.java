package io.cairn.storage.chain;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.CutObject;
import io.cairn.protocol.wire.Effect;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.MutationDone;
import io.cairn.protocol.wire.WriteObject;
import io.cairn.storage.store.ObjectStat;
import io.cairn.storage.store.ObjectStore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a mutation does to the objects as they stand. Only the head decides; the others apply its effects.
 *
 * @param refusal unspecified if the mutation succeeds
 */
record Decision(List<Effect> effects, ErrorCode refusal) {
    static final Decision NO_SPACE = new Decision(List.of(), ErrorCode.ENOSPC);
    private static final Decision GONE = new Decision(List.of(), ErrorCode.ESTALE);
    private static final Decision STALE_ERA = new Decision(List.of(), ErrorCode.STALE_ERA);

    static Decision of(Mutation mutation, int payloadBytes, GroupId group, ObjectStore store) {
        if (mutation.hasWrite()) {
            ObjectId object = Names.id(group, mutation.getWrite().getObject());
            return write(mutation.getWrite(), payloadBytes, object, store.stat(object));
        }
        if (mutation.hasCut()) {
            ObjectId object = Names.id(group, mutation.getCut().getObject());
            return cut(mutation.getCut(), object, store.stat(object));
        }
        return accept(mutation.getDelete().getObjectsList().stream()
                .map(name -> Names.id(group, name))
                .filter(object -> store.stat(object) != null)
                .map(object -> effect(Effect.Kind.DELETE, object).build())
                .toList());
    }

    static void answer(Request request, ErrorCode refusal) {
        switch (refusal) {
            case ERROR_CODE_UNSPECIFIED -> request.reply(MutationDone.getDefaultInstance(), List.of());
            case ENOSPC -> request.fail(refusal, "a disk is full, so nothing was written. Delete files or add a disk.");
            case STALE_ERA -> request.fail(refusal, "the file was truncated meanwhile, so nothing was written");
            case ESTALE ->
                request.fail(
                        refusal,
                        "the file has been deleted, or this part of it is lost. If it exists, run 'cairn fsck'.");
            default -> request.fail(refusal, "the request is too old to tell whether it ran. It did not run now.");
        }
    }

    private static Decision write(WriteObject write, int length, ObjectId object, @Nullable ObjectStat stat) {
        Effect.Builder effect = effect(Effect.Kind.WRITE, object)
                .setEra(write.getEra())
                .setOffset(write.getOffset())
                .setLength(length);
        if (stat != null) {
            if (Long.compareUnsigned(stat.stamp().era(), write.getEra()) > 0) {
                return STALE_ERA;
            }
            effect.setOldLength((int) stat.length());
        } else if (write.getMustExist()) {
            return GONE;
        }
        return accept(List.of(effect.build()));
    }

    private static Decision cut(CutObject cut, ObjectId object, @Nullable ObjectStat stat) {
        if (stat == null
                ? cut.getMustExist()
                : Long.compareUnsigned(stat.stamp().era(), cut.getEra()) >= 0) {
            return accept(List.of());
        }
        int length = stat == null ? 0 : (int) Math.min(stat.length(), cut.getLength());
        return accept(List.of(effect(Effect.Kind.TRUNCATE, object)
                .setEra(cut.getEra())
                .setOffset(length)
                .build()));
    }

    private static Effect.Builder effect(Effect.Kind kind, ObjectId object) {
        return Effect.newBuilder().setKind(kind).setObject(Names.key(object));
    }

    private static Decision accept(List<Effect> effects) {
        return new Decision(effects, ErrorCode.ERROR_CODE_UNSPECIFIED);
    }
}
