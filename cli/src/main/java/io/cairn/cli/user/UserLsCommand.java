package io.cairn.cli.user;

import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Json;
import io.cairn.cli.console.JsonList;
import io.cairn.cli.console.Table;
import io.cairn.cli.os.RawText;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.wire.Identity;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "ls", aliases = "list", description = "List the users who are not revoked.", footer = "cairn user ls")
final class UserLsCommand extends Subcommand {
    @Option(names = "--json", description = "Print a JSON array")
    private boolean json;

    @Override
    protected void run(Session session) throws IOException {
        List<Identity> users = session.cairn().users().list();
        if (json) {
            try (JsonList list = new JsonList(session.console())) {
                users.forEach(user -> list.add(toJson(user)));
            }
            return;
        }
        try (Table table = new Table(session.console(), "lrrll", 2)) {
            table.row("NAME", "UID", "GID", "RIGHTS", "SUBTREE");
            for (Identity user : users) {
                boolean known = hasKnownOwner(user);
                table.row(
                        user.getName(),
                        known ? Integer.toUnsignedString(user.getUid()) : "-",
                        known ? Integer.toUnsignedString(user.getGid()) : "-",
                        rightsOf(user),
                        subtreeOf(user));
            }
        }
    }

    /** Each copy of the founder's credential has the numbers of the account that it was written for. */
    private static boolean hasKnownOwner(Identity user) {
        return user.getCredential() != ClusterKey.FOUNDER.getCredential();
    }

    private static String rightsOf(Identity user) {
        if (user.getAdministrator()) {
            return "administrator";
        }
        return (user.getReadOnly() ? "read-only" : "read-write") + (user.getTrusted() ? ", trusted" : "");
    }

    private static String subtreeOf(Identity user) {
        return user.getSubtreeInode() == 0
                ? "/"
                : RawText.decode(user.getSubtree().toByteArray());
    }

    private static JsonObject toJson(Identity user) {
        JsonObject line = new JsonObject();
        line.addProperty("name", user.getName());
        if (hasKnownOwner(user)) {
            line.addProperty("uid", Integer.toUnsignedLong(user.getUid()));
            line.addProperty("gid", Integer.toUnsignedLong(user.getGid()));
        }
        line.add("groups", Json.array(user.getGroupsList(), group -> new JsonPrimitive(Integer.toUnsignedLong(group))));
        line.addProperty("administrator", user.getAdministrator());
        line.addProperty("readOnly", user.getReadOnly());
        line.addProperty("trusted", user.getTrusted());
        Json.addBytes(line, "subtree", RawText.encode(subtreeOf(user)));
        return line;
    }
}
