package io.cairn.cli.copy;

import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.command.Tasks;
import io.cairn.cli.command.Trees;
import io.cairn.cli.console.Errors;
import io.cairn.cli.console.Progress;
import io.cairn.cli.os.LocalPaths;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        customSynopsis = "cairn get [OPTIONS] PATH... LOCAL",
        description = {
            "Copy files out of Cairn.",
            "Each file appears whole or not at all. If LOCAL is a directory, a file goes inside it, and so do several"
                    + " sources. LOCAL may be - for standard output."
        },
        footer = "cairn get -r /photos ~/restored")
public final class GetCommand extends Subcommand {
    @Mixin
    private CopyOptions options = new CopyOptions();

    @Parameters(
            paramLabel = "PATH... LOCAL",
            hideParamSyntax = true,
            description = "Files in Cairn, then where they go locally")
    private List<String> operands = List.of();

    @Override
    protected void run(Session session) throws IOException {
        if (operands.size() < 2) {
            throw wrongUsage("get needs a path in Cairn and then a local one, such as '.' for this directory");
        }
        List<CairnPath> sources = operands.subList(0, operands.size() - 1).stream()
                .map(Paths::parse)
                .toList();
        Cairn cairn = session.cairn();
        if (operands.getLast().equals(CopyOptions.STANDARD_STREAM)) {
            CatCommand.print(session, sources);
            return;
        }
        Path target = LocalPaths.of(operands.getLast());
        boolean oneTree = sources.size() == 1 && Paths.isDirectory(cairn, sources.getFirst());
        boolean inside = !oneTree && Files.isDirectory(target);
        if (!oneTree && !inside && (sources.size() > 1 || operands.getLast().endsWith("/"))) {
            throw Errors.cannot("copy into", target, "there is no such directory");
        }

        session.ifInterruptedSay("Files that were not finished have been removed.");
        try (Progress progress = new Progress(session.console(), () -> totalBytes(cairn, sources));
                Tasks tasks = new Tasks(session)) {
            FileDownload files = new FileDownload(session, options, progress);
            for (CairnPath source : sources) {
                session.attempt(() -> {
                    DirectoryEntry top = Trees.follow(cairn, source);
                    new Download(session, options, tasks, files, inside ? target.resolve(nameOf(source)) : target)
                            .copy(top);
                });
            }
            tasks.finish();
        }
    }

    /** A source that ends in ".." must not land outside the target. */
    private static Path nameOf(CairnPath source) {
        return source.name().equals("..") ? Path.of("") : LocalPaths.of(source.nameBytes());
    }

    private static long totalBytes(Cairn cairn, List<CairnPath> sources) throws IOException {
        LongAdder total = new LongAdder();
        for (CairnPath source : sources) {
            cairn.walk(
                    source,
                    entry -> total.add(entry.status().isFile() ? entry.status().size() : 0));
        }
        return total.sum();
    }
}
