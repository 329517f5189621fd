package io.cairn.cli.files;

import com.google.gson.JsonObject;
import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Json;
import io.cairn.cli.console.JsonList;
import io.cairn.cli.console.Units;
import io.cairn.cli.os.RawText;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.Listing;
import io.cairn.client.Usage;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Show how much each directory holds.",
            "Sizes are those that ls shows, for one copy."
                    + " A file with several names counts once, where its first name is. The trash is left out."
        },
        footer = "cairn du -sh /photos")
public final class DuCommand extends Subcommand {
    @Option(
            names = {"-s", "--summarize"},
            description = "Show only the total of each PATH")
    private boolean summarize;

    @Option(
            names = {"-d", "--max-depth"},
            paramLabel = "N",
            description = "Show no more than N levels below each PATH")
    private int maxDepth = Integer.MAX_VALUE;

    @Option(
            names = {"-a", "--all"},
            description = "Show files too")
    private boolean all;

    @Option(
            names = {"-c", "--total"},
            description = "End with the total of all")
    private boolean total;

    @Option(
            names = {"-h", "--human-readable"},
            description = "Print sizes such as 1.5G (default: in KiB)")
    private boolean human;

    @Option(
            names = {"-b", "--bytes"},
            description = "Print sizes in bytes")
    private boolean bytes;

    @Option(names = "--json", description = "Print a JSON array")
    private boolean json;

    @Parameters(paramLabel = "PATH", description = "Files and directories (default: /, or the credential's subtree)")
    private List<CairnPath> paths = List.of();

    @Override
    protected void run(Session session) throws IOException {
        if (maxDepth < 0) {
            throw wrongUsage("the depth cannot be negative");
        }
        Cairn cairn = session.cairn();
        try (JsonList list = json ? new JsonList(session.console()) : null) {
            Map<CairnPath, Usage> tops = new LinkedHashMap<>();
            for (CairnPath path : paths.isEmpty() ? List.of(session.top()) : paths) {
                session.attempt(() -> tops.put(
                        path,
                        show(session, list, new DirectoryEntry(path, cairn.statLink(path)), summarize ? 0 : maxDepth)));
            }
            if (total) {
                print(session.console(), list, "total", sumOf(tops));
            }
        }
    }

    /** Prints what is so many levels below an entry, and then the entry. */
    private Usage show(Session session, @Nullable JsonList list, DirectoryEntry entry, int levels) throws IOException {
        Cairn cairn = session.cairn();
        Usage usage = cairn.usage(entry.path());
        if (levels > 0 && entry.status().isDirectory() && (all || usage.directories() > 1)) {
            Listing listing = cairn.list(entry.path());
            for (DirectoryEntry next = listing.next(); next != null; next = listing.next()) {
                DirectoryEntry child = next;
                if (child.status().isDirectory()) {
                    session.attempt(() -> show(session, list, child, levels - 1));
                } else if (all) {
                    print(
                            session.console(),
                            list,
                            Paths.text(child.path()),
                            new Usage(child.status().size(), 1, 0, 0, 0, 0));
                }
            }
        }
        print(session.console(), list, Paths.text(entry.path()), usage);
        return usage;
    }

    /** A path that lies below another counts only there. */
    private static Usage sumOf(Map<CairnPath, Usage> tops) {
        return tops.entrySet().stream()
                .filter(top -> !isBelowAny(top.getKey(), tops.keySet()))
                .map(Map.Entry::getValue)
                .reduce(new Usage(0, 0, 0, 0, 0, 0), Usage::plus);
    }

    private static boolean isBelowAny(CairnPath path, Set<CairnPath> others) {
        return path.parent()
                .filter(parent -> others.contains(parent) || isBelowAny(parent, others))
                .isPresent();
    }

    private void print(Console console, @Nullable JsonList list, String path, Usage usage) {
        if (list == null) {
            long size = usage.bytes();
            console.printColumns(
                    human ? Units.shortSize(size) : Long.toString(bytes ? size : Units.kibibytes(size)), path);
            return;
        }
        JsonObject line = new JsonObject();
        Json.addBytes(line, "path", RawText.encode(path));
        line.addProperty("bytes", usage.bytes());
        line.addProperty("files", usage.files());
        line.addProperty("directories", usage.directories());
        line.addProperty("trashBytes", usage.trashBytes());
        line.addProperty("trashFiles", usage.trashFiles());
        list.add(line);
    }
}
