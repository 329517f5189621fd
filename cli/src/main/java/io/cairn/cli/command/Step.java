package io.cairn.cli.command;

import java.io.IOException;

/** A piece of a command's work. */
@FunctionalInterface
public interface Step {
    void run() throws IOException;
}
