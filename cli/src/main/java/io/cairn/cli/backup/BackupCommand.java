package io.cairn.cli.backup;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Units;
import io.cairn.node.backup.Backup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Copy the names, attributes and users of a running cluster into a file.",
            "It holds no file contents: 'cairn restore' joins it to what the disks still have. Only an administrator may."
        },
        footer = "cairn backup /backups/cairn-monday")
public final class BackupCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "Where to write it. Keep it on another machine.")
    private Path file = Path.of("");

    @Option(
            names = {"-f", "--force"},
            description = "Replace an existing file, once the new one is whole")
    private boolean force;

    @Override
    protected void run(Session session) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException(file + " is a directory. Name a file.");
        }
        if (!force && Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new IOException(file + " exists. Name another file, or replace it with -f.");
        }
        if (!Files.isDirectory(file.toAbsolutePath().resolveSibling("."))) {
            throw new IOException("cannot write " + file + ": its directory does not exist.");
        }
        session.cairn(); // It says at once if the local cluster is down.
        session.ifInterruptedSay("No backup was written.");
        Backup.take(session.options(), file);
        session.console().println("Wrote %s (%s).".formatted(file, Units.size(Files.size(file))));
    }
}
