package io.cairn.bench;

import java.io.IOException;
import java.util.List;

/** One file system in the comparison: three replicas on this machine. A new one is listed in {@link Main}. */
interface Contender {
    /** Fetches or builds what is missing. This is not timed. */
    default void install() throws IOException, InterruptedException {}

    /** Formats and starts the servers, as descendants of this process, and returns when they take writes. */
    void start() throws IOException, InterruptedException;

    /** What follows {@code java} to run a program that connects and calls {@link Driver#serve}. */
    List<String> driverArguments();

    /** The system's own command that lists the root directory. */
    ProcessBuilder listRoot();
}
