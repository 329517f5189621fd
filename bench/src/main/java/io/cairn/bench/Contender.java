package io.cairn.bench;

import java.io.IOException;
import java.util.List;

/** One file system in the comparison: three replicas on this machine. A new one is listed in a {@link Table}. */
interface Contender {
    /** Fetches or builds what is missing. This is not timed. */
    default void install() throws IOException, InterruptedException {}

    /** Formats and starts the servers, and returns when they take writes. They are descendants of this process, or run in the site's {@link Network}. */
    void start() throws IOException, InterruptedException;

    /** What follows {@code java} to run a program that connects and calls {@link Driver#serve}. */
    List<String> driverArguments();

    /** The system's own command that lists the root directory. */
    ProcessBuilder listRoot();

    /** Whether a deleted file's space comes back within seconds, so that it is worth waiting for. */
    default boolean freesSpaceSoon() {
        return true;
    }

    /** Whether it runs on a JVM, and so gets faster for minutes. */
    default boolean compilesAsItRuns() {
        return true;
    }

    /** What a user would do after a run that went well. Whatever is left is ended by the {@link Workspace}. */
    default void stop() throws IOException, InterruptedException {}
}
