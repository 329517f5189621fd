package io.cairn.cli.trash;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "empty",
        description = "Delete for good all that you see in the trash. For an administrator, that is everybody's.",
        footer = "cairn trash empty")
final class TrashEmptyCommand extends Subcommand {
    @Option(names = "--json", description = "Print JSON")
    private boolean json;

    @Override
    protected void run(Session session) throws IOException {
        TrashCommand.reportPurged(session.console(), session.cairn().trash().empty(), json);
    }
}
