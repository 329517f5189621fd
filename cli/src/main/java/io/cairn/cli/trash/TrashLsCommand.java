package io.cairn.cli.trash;

import com.google.gson.JsonObject;
import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Json;
import io.cairn.cli.console.JsonList;
import io.cairn.cli.console.Table;
import io.cairn.cli.console.Times;
import io.cairn.cli.console.Units;
import io.cairn.client.Accounts;
import io.cairn.client.CairnPath;
import io.cairn.client.Trash;
import io.cairn.client.TrashItem;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "ls",
        aliases = "list",
        description = "List what was deleted at or below a path, with the newest of each name first.",
        footer = "cairn trash ls /photos")
final class TrashLsCommand extends Subcommand {

    @Option(names = "--json", description = "Print a JSON array")
    private boolean json;

    @Parameters(paramLabel = "PATH", arity = "0..1", description = "Where to look (default: /)")
    private CairnPath path = CairnPath.ROOT;

    private boolean hasRows;

    @Override
    protected void run(Session session) throws IOException {
        Trash trash = session.cairn().trash();
        if (json) {
            try (JsonList list = new JsonList(session.console())) {
                trash.list(path, item -> list.add(toJson(item)));
            }
            return;
        }
        try (Table table = new Table(session.console(), "lrllrrl", 2)) {
            trash.list(path, item -> addRow(table, item));
        }
        if (!hasRows) {
            session.console().note(path.isRoot() ? "The trash is empty." : "The trash has nothing from there.");
        }
    }

    private void addRow(Table table, TrashItem item) {
        if (!hasRows) {
            table.row("DELETED", "EXPIRES IN", "OWNER", "DELETED BY", "SIZE", "VERSION", "PATH");
            hasRows = true;
        }
        table.row(
                Times.local(item.deleted()),
                Units.roughDuration(item.timeLeft()),
                Accounts.USERS.nameOf(item.owner()),
                Accounts.USERS.nameOf(item.deleter()),
                item.isDirectory() ? "-" : Units.shortSize(item.size()),
                item.version(),
                Paths.text(item.path()) + (item.isDirectory() ? "/" : ""));
    }

    private JsonObject toJson(TrashItem item) {
        JsonObject line = new JsonObject();
        Json.addBytes(line, "path", item.path().toBytes());
        line.addProperty("version", item.version());
        line.addProperty("directory", item.isDirectory());
        line.addProperty("size", item.size());
        line.addProperty("owner", Accounts.USERS.nameOf(item.owner()));
        line.addProperty("deleter", Accounts.USERS.nameOf(item.deleter()));
        line.addProperty("deleted", item.deleted().toString());
        line.addProperty("secondsLeft", item.timeLeft().toSeconds());
        return line;
    }
}
