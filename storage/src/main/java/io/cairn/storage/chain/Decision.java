package io.cairn.storage.chain;

import io.cairn.protocol.Limits;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.AppendRecords;
import io.cairn.protocol.wire.CopyObject;
import io.cairn.protocol.wire.CutObject;
import io.cairn.protocol.wire.Effect;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.KeptAnswer;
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
 * @param answer what the client is told, now and on every retry. It has no sequence yet.
 */
record Decision(List<Effect> effects, KeptAnswer answer) {
    static final Decision NO_SPACE = refuse(ErrorCode.ENOSPC);
    static final Decision FORGOTTEN = refuse(ErrorCode.FORGOTTEN);
    private static final Decision GONE = refuse(ErrorCode.ESTALE);

    private static final Decision STALE_ERA = refuse(ErrorCode.STALE_ERA);

    static Decision of(Mutation mutation, int payloadBytes, GroupId group, ObjectStore store) {
        if (mutation.hasAppend()) {
            ObjectId object = Names.id(group, mutation.getAppend().getObject());
            return append(mutation.getAppend(), object, store.stat(object));
        }
        if (mutation.hasWrite()) {
            ObjectId object = Names.id(group, mutation.getWrite().getObject());
            return write(mutation.getWrite(), payloadBytes, object, store.stat(object));
        }
        if (mutation.hasCopy()) {
            return copy(mutation.getCopy(), Names.id(group, mutation.getCopy().getObject()), store);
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

    /** How many bytes are written: those at the start of the payload, unless they are copied. */
    int storedBytes() {
        return effects.isEmpty() ? 0 : effects.getFirst().getLength();
    }

    static void tell(Request request, KeptAnswer answer) {
        ErrorCode refusal = answer.getRefusal();
        switch (refusal) {
            case ERROR_CODE_UNSPECIFIED ->
                request.reply(
                        MutationDone.newBuilder()
                                .setStart(answer.getStart())
                                .setEnd(answer.getEnd())
                                .build(),
                        List.of());
            case ENOSPC -> request.fail(refusal, "a disk is full, so nothing was written. Delete files or add a disk.");
            case STALE_ERA ->
                request.fail(refusal, "the file was truncated, or lost a writer, meanwhile. Nothing was written.");
            case ESTALE ->
                request.fail(
                        refusal,
                        "the file has been deleted, or this part of it is lost. If it exists, run 'cairn fsck'.");

            default -> request.fail(refusal, "the request is too old to tell whether it ran. It did not run now.");
        }
    }

    private static Decision write(WriteObject write, int length, ObjectId object, @Nullable ObjectStat stat) {
        Decision refusal = refusalToWrite(write.getEra(), write.getMustExist(), stat);
        if (refusal != null) {
            return refusal;
        }
        if (write.hasIfLength()) {
            return writeIfLength(write, length, object, stat);
        }
        if (write.getIfEmpty() && lengthOf(stat) > 0) {
            return accept(List.of());
        }
        return accept(writing(object, write.getEra(), write.getOffset(), length, stat));
    }

    private static Decision writeIfLength(WriteObject write, int length, ObjectId object, @Nullable ObjectStat stat) {
        if (lengthOf(stat) != write.getIfLength()) {
            return answering(List.of(), lengthOf(stat), lengthOf(stat));
        }
        int end = Math.max(lengthOf(stat), write.getOffset() + length);
        return length == 0
                ? lengthening(object, write.getEra(), end)
                : answering(writing(object, write.getEra(), write.getOffset(), length, stat), end, end);
    }

    private static Decision lengthening(ObjectId object, long era, int length) {
        Effect.Builder hole = effect(Effect.Kind.TRUNCATE, object).setEra(era).setOffset(length);
        return answering(List.of(hole.build()), length, length);
    }

    private static Decision append(AppendRecords append, ObjectId object, @Nullable ObjectStat stat) {
        Decision refusal = refusalToWrite(append.getEra(), append.getMustExist(), stat);
        if (refusal != null) {
            return refusal;
        }
        int start = Math.max(lengthOf(stat), append.getLeastOffset());
        int end = start;
        for (int i = 0; i < append.getLengthsCount() && end < append.getObjectSize(); i++) {
            end += append.getLengths(i);
        }
        return end == start
                ? answering(List.of(), lengthOf(stat), lengthOf(stat))
                : answering(writing(object, append.getEra(), start, end - start, stat), start, end);
    }

    private static Decision copy(CopyObject copy, ObjectId object, ObjectStore store) {
        ObjectStat stat = store.stat(object);
        Decision refusal = refusalToWrite(copy.getEra(), false, stat);
        if (refusal != null) {
            return refusal;
        }
        int start = lengthOf(stat);
        if (stat != null && start >= copy.getLength()) {
            return answering(List.of(), start, start);
        }
        ObjectStat source = store.stat(object.inGeneration(copy.getFromGeneration()));
        if (source == null) {
            return GONE;
        }
        if (start >= lengthOf(source)) {
            return lengthening(object, copy.getEra(), copy.getLength());
        }
        // An earlier step may have reached the end of a shorter source, which re-layout has since replaced.
        start -= start % Checksums.BLOCK_SIZE;
        int end = Math.min(start + Limits.COPY_STEP_BYTES, Math.min(copy.getLength(), lengthOf(source)));
        Effect.Builder step = writing(object, copy.getEra(), start, end - start, stat).getFirst().toBuilder();
        return answering(List.of(step.setCopyFrom(copy.getFromGeneration()).build()), end, end);
    }

    private static @Nullable Decision refusalToWrite(long era, boolean mustExist, @Nullable ObjectStat stat) {
        if (stat == null) {
            return mustExist ? GONE : null;
        }
        return Long.compareUnsigned(stat.stamp().era(), era) > 0 ? STALE_ERA : null;
    }

    private static List<Effect> writing(ObjectId object, long era, int offset, int length, @Nullable ObjectStat stat) {
        Effect.Builder effect =
                effect(Effect.Kind.WRITE, object).setEra(era).setOffset(offset).setLength(length);
        if (stat != null) {
            effect.setOldLength(lengthOf(stat));
        }
        return List.of(effect.build());
    }

    private static int lengthOf(@Nullable ObjectStat stat) {
        return stat == null ? 0 : (int) stat.length();
    }

    private static Decision cut(CutObject cut, ObjectId object, @Nullable ObjectStat stat) {
        if (stat == null
                ? cut.getMustExist()
                : Long.compareUnsigned(stat.stamp().era(), cut.getEra()) >= 0) {
            return accept(List.of());
        }
        int length = (int) Math.min(lengthOf(stat), Integer.toUnsignedLong(cut.getLength()));
        return accept(List.of(effect(Effect.Kind.TRUNCATE, object)
                .setEra(cut.getEra())
                .setOffset(length)
                .build()));
    }

    private static Effect.Builder effect(Effect.Kind kind, ObjectId object) {
        return Effect.newBuilder().setKind(kind).setObject(Names.key(object));
    }

    private static Decision accept(List<Effect> effects) {
        return new Decision(effects, KeptAnswer.getDefaultInstance());
    }

    private static Decision answering(List<Effect> effects, int start, int end) {
        return new Decision(
                effects, KeptAnswer.newBuilder().setStart(start).setEnd(end).build());
    }

    private static Decision refuse(ErrorCode code) {
        return new Decision(List.of(), KeptAnswer.newBuilder().setRefusal(code).build());
    }
}
