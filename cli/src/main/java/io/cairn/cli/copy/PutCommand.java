package io.cairn.cli.copy;

import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.command.Tasks;
import io.cairn.cli.console.Progress;
import io.cairn.cli.os.LocalPaths;
import io.cairn.client.CairnPath;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        customSynopsis = "cairn put [OPTIONS] LOCAL... PATH",
        description = {
            "Copy local files into Cairn.",
            "Each file appears whole or not at all. If PATH is a directory, a file goes inside it, and so do several"
                    + " sources. LOCAL may be - for standard input."
        },
        footer = "cairn put -r ~/photos /photos")
public final class PutCommand extends Subcommand {
    @Mixin
    private CopyOptions options = new CopyOptions();

    @Parameters(
            paramLabel = "LOCAL... PATH",
            hideParamSyntax = true,
            description = "Local files, then where they go in Cairn")
    private List<String> operands = List.of();

    @Override
    protected void run(Session session) throws IOException {
        if (operands.size() < 2) {
            throw wrongUsage("put needs a local file and then a path in Cairn, such as '/'");
        }
        List<String> names = operands.subList(0, operands.size() - 1);
        boolean fromInput = names.contains(CopyOptions.STANDARD_STREAM);
        if (fromInput && names.size() > 1) {
            throw wrongUsage("standard input must be the only source");
        }
        List<Path> sources =
                fromInput ? List.of() : names.stream().map(LocalPaths::of).toList();
        CairnPath target = Paths.parse(operands.getLast());
        boolean oneTree = sources.size() == 1 && Files.isDirectory(sources.getFirst());
        boolean inside = !oneTree && Paths.isDirectory(session.cairn(), target);
        if (!oneTree && !inside && (names.size() > 1 || operands.getLast().endsWith("/"))) {
            throw Paths.cannot("copy into", target, ErrorCode.ENOTDIR, "there is no such directory");
        }
        if (fromInput && inside) {
            throw Paths.cannot("create", target, ErrorCode.EISDIR, "it is a directory. Give the new file's own path.");
        }

        session.ifInterruptedSay("Files that were not finished do not appear in Cairn.");
        try (Progress progress = new Progress(session.console(), () -> LocalEntry.totalBytes(sources));
                Tasks tasks = new Tasks(session)) {
            FileUpload files = new FileUpload(session, options, progress);
            if (fromInput) {
                files.copyStandardInput(target);
            }
            for (Path source : sources) {
                new Upload(session, options, tasks, files)
                        .copy(
                                source,
                                inside
                                        ? target.resolve(LocalPaths.nameOf(
                                                source.toAbsolutePath().normalize()))
                                        : target);
            }
            tasks.finish();
        }
    }
}
