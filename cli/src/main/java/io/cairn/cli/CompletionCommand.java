package io.cairn.cli;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        description = "Print the script that completes commands and options in bash and zsh.",
        footer = "source <(cairn completion)")
final class CompletionCommand extends Subcommand {
    @Override
    protected void run(Session session) {
        AutoComplete.bash("cairn", Main.parser(session.console(), Commands.ALL))
                .lines()
                .forEach(session.console()::println);
    }
}
