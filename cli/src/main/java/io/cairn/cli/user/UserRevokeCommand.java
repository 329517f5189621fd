package io.cairn.cli.user;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "revoke",
        description = {
            "End a user's credential for good, and close its connections.",
            "Returns when no live node accepts it. The user's files stay."
        },
        footer = "cairn user revoke alice")
final class UserRevokeCommand extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "The user's name")
    private String name = "";

    @Override
    protected void run(Session session) throws IOException {
        session.cairn().users().revoke(name);
        session.console().println("Revoked " + name + ".");
    }
}
