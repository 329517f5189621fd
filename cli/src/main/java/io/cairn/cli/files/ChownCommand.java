package io.cairn.cli.files;

import io.cairn.cli.command.Session;
import io.cairn.client.Accounts;
import io.cairn.client.AttributeChange;
import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Change owner and group.", footer = "cairn chown -R alice:staff /home/alice")
public final class ChownCommand extends AttributeCommand {
    @Parameters(
            index = "0",
            paramLabel = "OWNER",
            description = "USER, USER:GROUP or :GROUP, as numbers or as this machine's names")
    private String owner = "";

    @Override
    protected void run(Session session) throws IOException {
        String[] parts = owner.split(":", -1);
        if (parts.length > 2 || parts[parts.length - 1].isEmpty()) {
            throw wrongUsage("'" + owner + "' is not USER, USER:GROUP or :GROUP");
        }
        AttributeChange user = parts[0].isEmpty()
                ? AttributeChange.NONE
                : AttributeChange.NONE.uid(find(Accounts.USERS, "user", parts[0]));
        AttributeChange both = parts.length == 1 ? user : user.gid(find(Accounts.GROUPS, "group", parts[1]));
        change(session, _ -> Optional.of(both));
    }

    private static int find(Accounts accounts, String kind, String name) throws IOException {
        return accounts.numberOf(name)
                .orElseThrow(() -> new IOException(
                        "this machine has no " + kind + " named '" + name + "'. Check the name, or give a number."));
    }
}
