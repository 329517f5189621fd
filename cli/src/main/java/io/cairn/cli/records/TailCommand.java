package io.cairn.cli.records;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnInputStream;
import io.cairn.client.CairnPath;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Print the end of a file, and follow it as it grows.",
        footer = "cairn tail -f /logs/server.log",
        preprocessor = TailCommand.BareCount.class)
public final class TailCommand extends Subcommand {
    @Option(
            names = {"-n", "--lines"},
            paramLabel = "N",
            description = "Print the last N lines (default: 10); with +N, all from line N on")
    private @Nullable String lines;

    @Option(
            names = {"-c", "--bytes"},
            paramLabel = "N",
            description = "Print the last N bytes; with +N, all from byte N on, the first being 1")
    private @Nullable String bytes;

    @Option(
            names = {"-f", "--follow"},
            description = "Go on printing what is appended, until interrupted")
    private boolean follow;

    @Parameters(paramLabel = "PATH", description = "The file")
    private CairnPath path = CairnPath.ROOT;

    /** Reads a first argument such as {@code -20} as {@code -n20}. */
    static final class BareCount implements IParameterPreprocessor {
        @Override
        @SuppressWarnings("JdkObsolete") // Stack is picocli's choice.
        public boolean preprocess(
                Stack<String> arguments, CommandSpec command, ArgSpec unused, Map<String, Object> info) {
            if (!arguments.isEmpty()) {
                arguments.push(arguments.pop().replaceFirst("^-([0-9]+)$", "-n$1"));
            }
            return false;
        }
    }

    @Override
    protected void run(Session session) throws IOException {
        Portion portion = parse(this::portion);
        Cairn cairn = session.cairn();
        long start;
        try (CairnFile file = cairn.open(path, Access.READ)) {
            start = portion.start(file::read, file.status().size());
        }
        if (follow) {
            try (InputStream in = cairn.follow(path, start)) {
                print(in, portion, start, session.console());
            }
        } else {
            try (CairnInputStream in = cairn.read(path)) {
                in.seek(start);
                print(in, portion, start, session.console());
            }
        }
    }

    private Portion portion() {
        if (bytes == null) {
            return Portion.parse(true, lines == null ? "10" : lines);
        }
        if (lines != null) {
            throw wrongUsage("give either -n or -c, not both");
        }
        return Portion.parse(false, bytes);
    }

    private static void print(InputStream in, Portion portion, long start, Console console) throws IOException {
        byte[] buffer = new byte[Portion.PIECE_BYTES];
        long toSkip = portion.toSkipFrom(start);
        for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
            ByteBuffer piece = ByteBuffer.wrap(buffer, 0, length);
            toSkip = portion.skip(piece, toSkip);
            console.write(piece);
        }
    }
}
