package io.cairn.cli.files;

import com.google.gson.JsonObject;
import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.command.Trees;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.JsonList;
import io.cairn.cli.console.Units;
import io.cairn.cli.os.RawText;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryEntry;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Add up the sizes of files, directory by directory.",
            "Sizes are those that ls shows, for one copy. A file with several names counts once."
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

    @Parameters(paramLabel = "PATH", description = "Files and directories (default: /)")
    private List<CairnPath> paths = List.of();

    @Override
    protected void run(Session session) throws IOException {
        if (maxDepth < 0) {
            throw wrongUsage("the depth cannot be negative");
        }
        Cairn cairn = session.cairn();
        try (JsonList list = json ? new JsonList(session.console()) : null) {
            DiskUsage usage = new DiskUsage(paths.size() > 1, (entry, depth, sum) -> {
                if (depth == 0
                        || (!summarize
                                && depth <= maxDepth
                                && (all || entry.status().isDirectory()))) {
                    print(session.console(), list, Paths.text(entry.path()), sum);
                }
            });
            for (CairnPath path : paths.isEmpty() ? List.of(CairnPath.ROOT) : paths) {
                session.attempt(() -> Trees.walk(session, new DirectoryEntry(path, cairn.statLink(path)), usage));
            }
            if (total) {
                print(session.console(), list, "total", usage.total());
            }
        }
    }

    private void print(Console console, @Nullable JsonList list, String path, DiskUsage.Sum sum) {
        if (list == null) {
            long size = sum.bytes();
            console.printColumns(
                    human ? Units.shortSize(size) : Long.toString(bytes ? size : Units.kibibytes(size)), path);
            return;
        }
        JsonObject line = new JsonObject();
        Descriptions.addBytes(line, "path", RawText.encode(path));
        line.addProperty("bytes", sum.bytes());
        line.addProperty("files", sum.files());
        list.add(line);
    }
}
