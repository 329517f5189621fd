package io.cairn.bench.contender;

import io.cairn.bench.rig.Processes;
import java.io.IOException;
import java.util.List;

/** One file system in the comparison: three replicas on this machine. A new one is listed in a table. */
public interface Contender {
    /** Listing the root with the system's own command. */
    String SHELL = "shell";

    /** Fetches or builds what is missing. This is not timed. */
    default void install() throws IOException, InterruptedException {}

    /** Formats and starts the servers, and returns when they take writes. They are descendants of this process, or run in the site's network. */
    void start() throws IOException, InterruptedException;

    /** What follows {@code java} to run a program that connects and calls {@code Driver.serve}. */
    List<String> driverArguments();

    /** What goes before {@code java} to run that program where it can reach the servers. */
    default List<String> driverPrefix() {
        return List.of();
    }

    /** Whether it can do this work on equal terms. The id is a workload's, or {@link #SHELL}. */
    default boolean takesPartIn(String id) {
        return true;
    }

    /** Lets go of deleted files that the system would keep. */
    default void emptyTrash() throws IOException, InterruptedException {}

    /** For a system that caches file bytes in its servers' own memory, where no limit on the page cache reaches. */
    default void stopCaching() throws IOException, InterruptedException {}

    /** The system's own command that lists the root directory. */
    ProcessBuilder listRoot();

    /** The servers that a table is going to kill, which therefore count in no figure. */
    default Processes victims() throws IOException {
        return new Processes(List.of());
    }

    /** Whether a deleted file's space comes back within seconds, so that it is worth waiting for. */
    default boolean freesSpaceSoon() {
        return true;
    }

    /** Whether it runs on a JVM, and so gets faster for minutes. */
    default boolean compilesAsItRuns() {
        return true;
    }

    /** What a user would do after a run that went well. Whatever is left is ended by the workspace. */
    default void stop() throws IOException, InterruptedException {}

    /** For a system that frees deleted files in bursts, with pauses in which it looks idle. */
    default void awaitPurge() throws IOException, InterruptedException {}
}
