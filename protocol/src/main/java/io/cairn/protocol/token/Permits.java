package io.cairn.protocol.token;

import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.CopyObject;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.MutationOrBuilder;
import io.cairn.protocol.wire.ObjectName;
import io.cairn.protocol.wire.Permit;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.protocol.wire.SharedRun;

/**
 * Which requests to storage a permit covers. Storage enforces these rules, and clients renew by them. A content id and a
 * generation belong to the same files in any pool.
 */
public final class Permits {
    private static final long HIDDEN = -1;

    private Permits() {}

    /** The pool is the one that is read from, or whose shard is decoded. */
    public static boolean coverRead(Permit permit, int pool, ReadObject read) {
        long start = Integer.toUnsignedLong(read.getOffset());
        if (permit.getRead()) {
            return start + Integer.toUnsignedLong(read.getLength()) <= visibleEnd(permit, pool, read.getObject());
        }
        // Any appender carries on the record that overflows an object, even one who may not read the file.
        return permit.getSerial() != 0
                && isOwn(permit, read.getObject())
                && start >= permit.getContent().getLayout().getObjectSize();
    }

    /** How far the file shows an object, or a shard of one. Negative if it does not. */
    public static long visibleEnd(Permit permit, int pool, ObjectName object) {
        if (isOwn(permit, object)) {
            return Long.MAX_VALUE;
        }
        Content content = permit.getContent();
        SharedRun run = Generations.sharedAt(content, object.getIndex());
        if (run == null || object.getContent() != content.getId() || object.getGeneration() != run.getGeneration()) {
            return HIDDEN;
        }
        int visible = Generations.visibleLength(content, object.getIndex());
        if (!Code.isCoded(run.getPool())) {
            return visible;
        }
        // A shard of data is a part of its object. One of parity tells of all the bytes, hidden ones too.
        Code code = Code.of(run.getPool());
        int position = Code.positionOf(pool);
        return Code.isShard(pool) && position < code.data()
                ? visible - (long) position * code.shardLength(Generations.codedLength(content, object.getIndex()))
                : HIDDEN;
    }

    public static boolean coverMutation(Permit permit, MutationOrBuilder mutation) {
        return switch (mutation.getChangeCase()) {
            case WRITE ->
                coverChange(
                        permit,
                        mutation.getWrite().getObject(),
                        mutation.getWrite().getEra());
            case APPEND ->
                coverChange(
                        permit,
                        mutation.getAppend().getObject(),
                        mutation.getAppend().getEra());
            case CUT ->
                coverChange(
                        permit, mutation.getCut().getObject(), mutation.getCut().getEra());
            case COPY -> coverCopy(permit, mutation.getCopy());
            case DELETE, CHANGE_NOT_SET -> false;
        };
    }

    private static boolean coverCopy(Permit permit, CopyObject copy) {
        Content content = permit.getContent();
        long index = copy.getObject().getIndex();
        SharedRun run = Generations.sharedAt(content, index);
        return coverChange(permit, copy.getObject(), copy.getEra())
                && copy.getObject().getContent() == content.getId()
                && run != null
                && run.getGeneration() == copy.getFromGeneration()
                && Integer.toUnsignedLong(copy.getLength()) <= Generations.visibleLength(content, index)
                && (!copy.hasSource() || describes(copy.getSource(), index, run, content.getLayout()));
    }

    /** Whether a copy's source leads to the same bytes of a frozen object as the file's own run and layout do. */
    private static boolean describes(Content source, long index, SharedRun run, Layout layout) {
        SharedRun told = Generations.sharedAt(source, index);
        return told != null
                && told.getGeneration() == run.getGeneration()
                && told.getPool() == run.getPool()
                && told.getCopiedSize() == run.getCopiedSize()
                && Layouts.haveSameShape(source.getLayout(), layout);
    }

    /** A later era than the file's would let a fenced writer back in, and shut the others out. */
    private static boolean coverChange(Permit permit, ObjectName object, long era) {
        return permit.getSerial() != 0
                && isOwn(permit, object)
                && Long.compareUnsigned(era, permit.getContent().getEra()) <= 0;
    }

    private static boolean isOwn(Permit permit, ObjectName object) {
        Content content = permit.getContent();
        return Long.compareUnsigned(object.getContent() - content.getId(), Math.max(1, permit.getReserved())) < 0
                && object.getGeneration() == content.getGeneration();
    }
}
