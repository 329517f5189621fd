package io.cairn.client;

import io.cairn.protocol.wire.SetAttributes;
import java.time.Instant;

/** Attributes to set in one step, such as {@code AttributeChange.NONE.mode(0600).uid(1000)}. Immutable. */
public final class AttributeChange {
    public static final AttributeChange NONE =
            new AttributeChange(SetAttributes.newBuilder().setFollow(true));

    private final SetAttributes change;

    private AttributeChange(SetAttributes.Builder change) {
        this.change = change.build();
    }

    public AttributeChange mode(int mode) {
        return new AttributeChange(change.toBuilder().setMode(mode));
    }

    public AttributeChange uid(int uid) {
        return new AttributeChange(change.toBuilder().setUid(uid));
    }

    public AttributeChange gid(int gid) {
        return new AttributeChange(change.toBuilder().setGid(gid));
    }

    public AttributeChange accessed(Instant time) {
        return new AttributeChange(change.toBuilder().setAtime(Timestamps.nanosOf(time)));
    }

    public AttributeChange modified(Instant time) {
        return new AttributeChange(change.toBuilder().setMtime(Timestamps.nanosOf(time)));
    }

    /** Changes a symbolic link itself instead of its target. */
    public AttributeChange ofLink() {
        return new AttributeChange(change.toBuilder().setFollow(false));
    }

    SetAttributes.Builder at(CairnPath path) {
        return change.toBuilder().setLocation(path.location());
    }
}
