package io.cairn.cli.files;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;

import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.command.Trees;
import io.cairn.cli.os.RawText;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.FileStatus;
import io.cairn.client.Listing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "List directories.", footer = "cairn ls -lh /photos")
public final class LsCommand extends Subcommand {
    @Option(names = "-l", description = "Show mode, links, owner, group, size and time")
    private boolean detailed;

    @Option(names = "-1", description = "One name to a line, which is the default")
    boolean onePerLine;

    @Option(
            names = {"-R", "--recursive"},
            description = "List subdirectories too")
    private boolean recursive;

    @Option(
            names = {"-a", "--all"},
            description = "Show names that start with a dot")
    private boolean all;

    @Option(
            names = {"-A", "--almost-all"},
            description = "As -a, but without . and ..")
    private boolean almostAll;

    @Option(
            names = {"-d", "--directory"},
            description = "Show directories themselves, not their contents")
    private boolean themselves;

    @Option(
            names = {"-h", "--human-readable"},
            description = "Print sizes such as 1.5G")
    private boolean human;

    @Option(names = "-t", description = "Newest first")
    private boolean byTime;

    @Option(names = "-S", description = "Largest first")
    private boolean bySize;

    @Option(
            names = {"-r", "--reverse"},
            description = "Reverse the order")
    private boolean reverse;

    @Option(names = "--json", description = "Print one JSON array of all entries")
    private boolean json;

    @Parameters(paramLabel = "PATH", description = "Files and directories (default: /, or the credential's subtree)")
    private List<CairnPath> paths = List.of();

    @Override
    protected void run(Session session) throws IOException {
        Cairn cairn = session.cairn();
        List<DirectoryEntry> files = new ArrayList<>();
        List<DirectoryEntry> directories = new ArrayList<>();
        for (CairnPath path : paths.isEmpty() ? List.of(session.top()) : paths) {
            session.attempt(() -> {
                DirectoryEntry entry = operand(cairn, path);
                (entry.status().isDirectory() && !themselves ? directories : files).add(entry);
            });
        }
        try (ListingFormat format = format(session)) {
            sorted(files).forEach(file -> format.entry(Paths.text(file.path()), file));
            for (DirectoryEntry directory : sorted(directories)) {
                list(session, directory.path(), format);
            }
        }
    }

    private ListingFormat format(Session session) {
        return json
                ? new ListingFormat.Json(session.console())
                : new ListingFormat.Text(session.console(), detailed, human);
    }

    private DirectoryEntry operand(Cairn cairn, CairnPath path) throws IOException {
        FileStatus status = cairn.statLink(path);
        boolean follow = status.isSymbolicLink() && !detailed && !themselves && Paths.isDirectory(cairn, path);
        return follow ? Trees.follow(cairn, path) : new DirectoryEntry(path, status);
    }

    private void list(Session session, CairnPath directory, ListingFormat format) throws IOException {
        List<CairnPath> subdirectories = new ArrayList<>();
        session.attempt(() -> {
            Listing listing = session.cairn().list(directory);
            if (recursive || paths.size() > 1) {
                format.heading(directory);
            }
            if (all && !json) {
                format.entry(".", Trees.follow(session.cairn(), directory));
                format.entry("..", Trees.follow(session.cairn(), directory.resolve("..")));
            }
            inOrder(listing, entry -> {
                String name = RawText.decode(entry.path().nameBytes());
                if (all || almostAll || !name.startsWith(".")) {
                    format.entry(name, entry);
                    if (recursive && entry.status().isDirectory()) {
                        subdirectories.add(entry.path());
                    }
                }
            });
        });
        for (CairnPath subdirectory : subdirectories) {
            list(session, subdirectory, format);
        }
    }

    /** The cluster's own order needs no memory, however large the directory. */
    private void inOrder(Listing listing, Consumer<DirectoryEntry> action) throws IOException {
        if (byTime || bySize || reverse) {
            sorted(listing.toList()).forEach(action);
            return;
        }
        for (DirectoryEntry entry = listing.next(); entry != null; entry = listing.next()) {
            action.accept(entry);
        }
    }

    private List<DirectoryEntry> sorted(List<DirectoryEntry> entries) {
        Comparator<DirectoryEntry> order = comparing(entry -> entry.path().toBytes(), Arrays::compareUnsigned);
        if (byTime || bySize) {
            Comparator<FileStatus> ascending =
                    bySize ? comparingLong(FileStatus::size) : comparing(FileStatus::modified);
            order = comparing(DirectoryEntry::status, ascending.reversed()).thenComparing(order);
        }
        return entries.stream().sorted(reverse ? order.reversed() : order).toList();
    }
}
