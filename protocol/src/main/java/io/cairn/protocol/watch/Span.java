package io.cairn.protocol.watch;

import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.SlowOperation;
import io.cairn.protocol.wire.TraceStep.Role;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A step of a request, while it runs. It belongs to its {@link Recorder}'s loop, but any thread may end it. */
public final class Span {
    /** For what is not recorded. */
    public static final Span NONE = new Span(null, 0, Role.SHARD, "", "");

    private final @Nullable Recorder recorder;
    final long id;
    final Role role;
    final String operation;
    final String user;
    final long startedAt = System.nanoTime();
    long group;
    long subject;
    long index;
    int bytes;

    /** Names the wait that this try is part of. */
    long waitKey;

    // The recorder's ring of running spans. One that is in none points at itself.
    Span older = this;
    Span newer = this;

    Span(@Nullable Recorder recorder, long id, Role role, String operation, String user) {
        this.recorder = recorder;
        this.id = id;
        this.role = role;
        this.operation = operation;
        this.user = user;
        this.waitKey = id;
    }

    public long id() {
        return id;
    }

    public Span aboutInode(long inode) {
        subject = inode;
        return this;
    }

    public Span aboutObject(long placementGroup, long content, long objectIndex) {
        group = placementGroup;
        subject = content;
        index = objectIndex;
        return this;
    }

    public Span carrying(int payloadBytes) {
        bytes = payloadBytes;
        return this;
    }

    /** For a wait that the client carries on with requests of other ids, which all give the same key. */
    public Span partOfWait(long key) {
        waitKey = key;
        return this;
    }

    /** Says that another client is in the way. If that lasts, {@code obstacle} is asked about it, on the loop. */
    public void waitsFor(Supplier<SlowOperation> obstacle) {
        if (recorder != null) {
            recorder.delay(this, obstacle);
        }
    }

    public void succeeded() {
        refused(ErrorCode.ERROR_CODE_UNSPECIFIED);
    }

    /** Only the first end counts. */
    public void refused(ErrorCode code) {
        if (recorder != null) {
            recorder.end(this, code);
        }
    }
}
