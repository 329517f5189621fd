package io.cairn.cli.command;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** One of cairn's commands. What {@link #run} throws is shown as an error, with exit status 1. */
public abstract class Subcommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    protected CommandSpec spec;

    /** Makes a value of arguments, and may look at this machine to do so. */
    @FunctionalInterface
    protected interface Parser<T> {
        T get() throws IOException;
    }

    protected abstract void run(Session session) throws IOException;

    /** To be thrown for a command line that makes no sense, which has exit status 2. */
    protected final ParameterException wrongUsage(String message) {
        return new ParameterException(spec.commandLine(), message);
    }

    /** Reads arguments with code that throws {@link IllegalArgumentException} at a wrong one. */
    protected final <T> T parse(Parser<T> parser) throws IOException {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw wrongUsage(String.valueOf(e.getMessage()));
        }
    }

    /** What {@code --timeout} says, for a command that has a default of its own. */
    protected final Optional<Duration> givenTimeout() {
        return Optional.ofNullable(global().timeout);
    }

    @Override
    public final Integer call() throws IOException {
        GlobalOptions global = global();
        try (Session session = new Session(global.console, parse(global::clientOptions), global.trace)) {
            run(session);
            return session.hasFailed() ? ExitCode.SOFTWARE : ExitCode.OK;
        }
    }

    private GlobalOptions global() {
        return (GlobalOptions) spec.root().userObject();
    }
}
