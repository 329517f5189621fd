package io.cairn.metadata.capability;

import java.util.OptionalLong;

/** When sessions were last heard from. */
@FunctionalInterface
public interface Attendance {
    /** On the monotonic clock. Empty if the session has ended. */
    OptionalLong lastHeard(long session);
}
