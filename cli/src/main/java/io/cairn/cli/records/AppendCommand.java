package io.cairn.cli.records;

import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.client.CairnPath;
import io.cairn.client.RecordAppender;
import io.cairn.protocol.CairnException;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Append each line of standard input to a file, as one atomic record.",
            "The file is created if need be. Any number of commands may append to it at once: lines never mix, and each"
                    + " command's stay in order. A line may have a quarter of the file's object size, and 16M at most."
        },
        footer = "./server 2>&1 | cairn append /logs/server.log")
public final class AppendCommand extends Subcommand {
    @Option(names = "--json", description = "Print a line of JSON with each record's offset, once it is durable")
    private boolean json;

    @Parameters(paramLabel = "PATH", description = "The file")
    private CairnPath path = CairnPath.ROOT;

    @Override
    protected void run(Session session) throws IOException {
        session.ifInterruptedSay("Each line is in the file whole, or not at all.");
        try (RecordAppender appender = session.cairn().appender(path)) {
            Lines lines = new Lines(
                    System.in, appender.maxRecordBytes(), () -> session.requireNoSignal(Session.SIGNAL_DELAY));
            report(Feeder.start(lines, appender), session.console());
        }
    }

    private void report(Feeder feeder, Console console) throws IOException {
        for (long line = 1; ; line++) {
            if (!feeder.hasAnswer()) {
                console.flush();
            }
            switch (feeder.next()) {
                case Feeder.Sent sent -> {
                    long offset = await(sent, line);
                    if (json) {
                        console.println(
                                "{\"line\":" + line + ",\"offset\":" + offset + ",\"length\":" + sent.length() + "}");
                    }
                }
                case Feeder.Stopped(IOException cause) ->
                    throw new IOException(
                            "cannot append line %d to %s: %s. %s"
                                    .formatted(
                                            line,
                                            Paths.text(path),
                                            cause.getMessage(),
                                            line == 1
                                                    ? "Nothing was appended."
                                                    : "The lines before it were appended, and none after it."),
                            cause);
                case Feeder.Stopped(Exception bug) -> throw new IllegalStateException(bug);
                case Feeder.Ended _ -> {
                    return;
                }
            }
        }
    }

    private static long await(Feeder.Sent sent, long line) throws IOException {
        try {
            return sent.offset().join();
        } catch (CompletionException e) {
            throw new IOException(
                    "line " + line + " and those after it may be missing: "
                            + CairnException.from(e).getMessage(),
                    e);
        }
    }
}
