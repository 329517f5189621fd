package io.cairn.metadata.upkeep;

import io.cairn.metadata.scope.Job;
import io.cairn.metadata.span.Bypass;
import org.jspecify.annotations.Nullable;

/** One kind of {@link Upkeep}. Its steps change nothing that a snapshot copies. */
@FunctionalInterface
interface Duty {
    /** A bounded part of the work, or null if none is due. The bypass is this duty's own. */
    @Nullable
    Job nextStep(Bypass bypass);
}
