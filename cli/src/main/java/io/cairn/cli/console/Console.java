package io.cairn.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cairn.cli.os.RawText;
import io.cairn.cli.os.ThisProcess;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Results on standard output, from one thread; errors and progress on standard error, from any. */
public final class Console {
    private static final String ERROR = "cairn: ";
    private static final String ERASE_LINE = "\r\033[K";

    private final FileOutputStream rawOut = new FileOutputStream(FileDescriptor.out);
    private final OutputStream out = new BufferedOutputStream(rawOut, 64 << 10);
    private final PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err), false, UTF_8);
    private final boolean terminal = ThisProcess.isTerminal(1);
    private boolean progressShown;
    private boolean silenced;

    /** Standard output takes no more. It is unchecked so that it ends the command, not just one of its paths. */
    public static final class OutputFailure extends UncheckedIOException {
        private static final long serialVersionUID = 1;

        OutputFailure(IOException cause) {
            super(Errors.reason(cause), cause);
        }

        public boolean isBrokenPipe() {
            return "broken pipe".equals(getMessage());
        }
    }

    /** Prints {@link RawText}: byte for byte to a pipe or file, and with escapes to a terminal. */
    public void println(String line) {
        printColumns(line);
    }

    /** As {@link #println}, with a tab between the parts. */
    public void printColumns(String... parts) {
        try {
            for (int i = 0; i < parts.length; i++) {
                out.write(RawText.encode(terminal ? RawText.printable(parts[i]) : parts[i]));
                out.write(i == parts.length - 1 ? '\n' : '\t');
            }
        } catch (IOException e) {
            throw new OutputFailure(e);
        }
        if (terminal) {
            flush();
        }
    }

    public void write(ByteBuffer bytes) {
        flush();
        try {
            while (bytes.hasRemaining()) {
                rawOut.getChannel().write(bytes);
            }
        } catch (IOException e) {
            throw new OutputFailure(e);
        }
    }

    public void flush() {
        try {
            out.flush();
        } catch (IOException e) {
            throw new OutputFailure(e);
        }
    }

    public void error(String message) {
        note(ERROR + message);
    }

    /** The first error among what another of Cairn's processes has printed to a file. */
    public static Optional<String> firstErrorIn(Path output) throws IOException {
        return new String(Files.readAllBytes(output), UTF_8)
                .lines()
                .filter(line -> line.startsWith(ERROR))
                .findFirst()
                .map(line -> line.substring(ERROR.length()));
    }

    /** A line on standard error. It may hold names from anywhere, so it is always escaped. */
    public synchronized void note(String line) {
        showProgress("");
        if (!silenced) {
            err.println(RawText.printable(line));
        }
    }

    /** Reports an error, and none of those that follow from it. */
    public synchronized void lastError(String message) {
        silenced = false;
        error(message);
        silenced = true;
    }

    /** Replaces the line of progress; an empty one removes it. */
    public synchronized void showProgress(String line) {
        if (!silenced && (progressShown || !line.isEmpty())) {
            err.print(ERASE_LINE + line);
            progressShown = !line.isEmpty();
        }
    }
}
