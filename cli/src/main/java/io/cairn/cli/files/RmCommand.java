package io.cairn.cli.files;

import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Delete files and directories.",
            "They go to the trash, from which 'cairn trash restore' brings them back."
        },
        footer = "cairn rm -r /scratch")
public final class RmCommand extends Subcommand {
    @Option(
            names = {"-r", "-R", "--recursive"},
            description = "Delete directories with all that they hold")
    private boolean recursive;

    @Option(
            names = {"-d", "--dir"},
            description = "Delete empty directories")
    private boolean emptyDirectories;

    @Option(
            names = {"-f", "--force"},
            description = "Ignore paths that do not exist")
    private boolean force;

    @Parameters(paramLabel = "PATH", description = "What to delete")
    private List<CairnPath> paths = List.of();

    @Override
    protected void run(Session session) throws IOException {
        if (paths.isEmpty() && !force) {
            throw wrongUsage("rm needs a path");
        }
        Cairn cairn = session.cairn();
        for (CairnPath path : paths) {
            session.attempt(() -> {
                try {
                    remove(cairn, path);
                } catch (CairnException e) {
                    if (!force || (e.code() != ErrorCode.ENOENT && e.code() != ErrorCode.ENOTDIR)) {
                        throw e;
                    }
                }
            });
        }
    }

    private void remove(Cairn cairn, CairnPath path) throws IOException {
        if (recursive) {
            cairn.deleteTree(path);
        } else if (emptyDirectories || !cairn.statLink(path).isDirectory()) {
            cairn.delete(path);
        } else {
            throw Paths.cannot("delete", path, ErrorCode.EISDIR, "it is a directory. Add -r to delete it.");
        }
    }
}
