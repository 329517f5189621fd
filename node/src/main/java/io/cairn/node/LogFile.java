package io.cairn.node;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.logging.FileHandler;
import java.util.logging.Formatter;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** The process's rotating log, one line for each record. */
final class LogFile extends Formatter {
    private static final int BYTES_PER_FILE = 16 << 20;
    private static final int FILES = 4;
    /** Held here because a logger forgets its level when nothing refers to it. */
    private static final Logger RATIS = Logger.getLogger("org.apache.ratis");

    private LogFile() {}

    /** Sends all logging to {@link NodeConfig#logFile} in this directory, and none to the console. */
    static void openIn(Path directory) throws IOException {
        LogManager.getLogManager().reset();
        String pattern = directory.toString().replace("%", "%%") + "/node.%g.log";
        FileHandler handler = new FileHandler(pattern, BYTES_PER_FILE, FILES, true);
        handler.setFormatter(new LogFile());
        handler.setEncoding("UTF-8");
        Logger.getLogger("").addHandler(handler);
        RATIS.setLevel(Level.WARNING);
    }

    @Override
    public String format(LogRecord record) {
        String source = String.valueOf(record.getLoggerName());
        StringWriter line = new StringWriter()
                .append(record.getInstant().truncatedTo(ChronoUnit.MILLIS).toString())
                .append(' ')
                .append(record.getLevel().getName())
                .append(' ')
                .append(source.substring(source.lastIndexOf('.') + 1))
                .append(": ")
                // A file's name must not be able to forge a line.
                .append(String.valueOf(formatMessage(record)).replaceAll("\\p{Cntrl}", " "))
                .append('\n');
        if (record.getThrown() != null) {
            record.getThrown().printStackTrace(new PrintWriter(line));
        }
        return line.toString();
    }
}
