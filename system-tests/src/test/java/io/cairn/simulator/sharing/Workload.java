package io.cairn.simulator.sharing;

import java.util.concurrent.CompletableFuture;

/** Something that programs share, and the promises about it. */
interface Workload {
    /** Makes a few calls. Whatever fails has been judged by the program already. */
    CompletableFuture<?> step(Program program);

    /** Reads all there is, once the others have stopped. */
    CompletableFuture<?> audit(Program program);

    void check();

    default boolean deletesOpenFiles() {
        return false;
    }
}
