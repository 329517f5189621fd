package io.cairn.metadata.move;

import io.cairn.metadata.state.Refusal;
import java.util.function.Consumer;

/** One transaction in the background. It is tried from the start until it has all that it needs of other shards. */
@FunctionalInterface
public interface Work {
    void attempt(Site site) throws Refusal;

    /** Runs work for one term. */
    @FunctionalInterface
    interface Runner {
        /** Tells {@code done} whether it was committed. If not, it was refused or has waited too long. */
        void run(Work work, Consumer<Boolean> done);
    }
}
