package io.cairn.cli.trash;

import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.client.CairnPath;
import io.cairn.client.Trash;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "purge",
        aliases = "rm",
        description = "Delete for good all that the trash has at or below a path.",
        footer = "cairn trash purge /secrets.txt")
final class TrashPurgeCommand extends Subcommand {
    @Option(names = "--json", description = "Print JSON")
    private boolean json;

    @Parameters(paramLabel = "PATH", arity = "1..*", description = "The path that it had")
    private List<CairnPath> paths = List.of();

    private long purged;

    @Override
    protected void run(Session session) throws IOException {
        Trash trash = session.cairn().trash();
        for (CairnPath path : paths) {
            session.attempt(() -> {
                long items = trash.purge(path);
                if (items == 0) {
                    throw Paths.cannot("purge", path, ErrorCode.ENOENT, "the trash has nothing that had this path");
                }
                purged += items;
            });
        }
        TrashCommand.reportPurged(session.console(), purged, json);
    }
}
