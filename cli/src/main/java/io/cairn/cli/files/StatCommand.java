package io.cairn.cli.files;

import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Table;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.FileStatus;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Show the attributes of files.", footer = "cairn stat --json /photos/cat.jpg")
public final class StatCommand extends Subcommand {
    @Option(
            names = {"-L", "--dereference"},
            description = "Follow symbolic links")
    private boolean follow;

    @Option(names = "--json", description = "Print a line of JSON for each path")
    private boolean json;

    @Parameters(paramLabel = "PATH", arity = "1..*", description = "Files, directories and links")
    private List<CairnPath> paths = List.of();

    @Override
    protected void run(Session session) throws IOException {
        Cairn cairn = session.cairn();
        for (CairnPath path : paths) {
            session.attempt(() -> {
                DirectoryEntry entry = new DirectoryEntry(path, follow ? cairn.stat(path) : cairn.statLink(path));
                if (json) {
                    session.console().println(Descriptions.toJson(entry).toString());
                } else {
                    print(entry, session.console());
                }
            });
        }
    }

    private void print(DirectoryEntry entry, Console console) {
        FileStatus status = entry.status();
        try (Table table = new Table(console, "rl", 1)) {
            table.row("File:", Descriptions.withTarget(Paths.text(entry.path()), status));
            table.row("Type:", Descriptions.type(status));
            if (status.isDevice()) {
                table.row("Device:", Descriptions.device(status));
            }
            table.row("Size:", status.size());
            table.row("Inode:", status.inode());
            table.row("Links:", status.links());
            table.row("Mode:", Descriptions.octal(status) + " (" + Descriptions.permissions(status) + ")");
            table.row("Uid:", Integer.toUnsignedString(status.uid()) + " (" + Descriptions.owner(status) + ")");
            table.row("Gid:", Integer.toUnsignedString(status.gid()) + " (" + Descriptions.group(status) + ")");
            table.row("Access:", time(status.accessed()));
            table.row("Modify:", time(status.modified()));
            table.row("Change:", time(status.changed()));
        }
    }

    private static String time(Instant instant) {
        return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSSSSS xx")
                .format(instant.atZone(ZoneId.systemDefault()));
    }
}
