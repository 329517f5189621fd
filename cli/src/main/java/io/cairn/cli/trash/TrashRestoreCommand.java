package io.cairn.cli.trash;

import com.google.gson.JsonObject;
import io.cairn.cli.command.Paths;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Json;
import io.cairn.cli.console.Units;
import io.cairn.client.CairnPath;
import io.cairn.client.Trash;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        description = {
            "Bring back a file or a whole tree, by the path that it had.",
            "Of each name, the one that was deleted last comes back, and older ones stay in the trash. Nothing is"
                    + " overwritten: a directory that exists gets the entries that it lacks."
        },
        footer = "cairn trash restore /photos/2026")
final class TrashRestoreCommand extends Subcommand {
    @Option(
            names = "--version",
            paramLabel = "N",
            description = "Restore this version of PATH, as 'cairn trash ls' shows it")
    private @Nullable Long version;

    @Option(names = "--json", description = "Print JSON, one line for each PATH")
    private boolean json;

    @Parameters(paramLabel = "PATH", arity = "1..*", description = "What to restore")
    private List<CairnPath> paths = List.of();

    @Override
    protected void run(Session session) throws IOException {
        Trash trash = session.cairn().trash();
        for (CairnPath path : paths) {
            session.attempt(() -> report(
                    session.console(), path, version == null ? trash.restore(path) : trash.restore(path, version)));
        }
    }

    private void report(Console console, CairnPath path, Trash.Restoration done) {
        if (json) {
            JsonObject result = new JsonObject();
            Json.addBytes(result, "path", path.toBytes());
            result.addProperty("restored", done.restored());
            result.addProperty("kept", done.kept());
            result.addProperty("otherVersions", done.otherVersions());
            done.movedTo().ifPresent(place -> Json.addBytes(result, "movedTo", place.toBytes()));
            console.println(result.toString());
            return;
        }
        console.println("Restored " + Paths.text(path) + ": " + Units.count(done.restored(), "item") + ".");
        done.movedTo()
                .ifPresent(place -> console.note("A directory has been renamed since: see " + Paths.text(place) + "."));
        if (done.kept() > 0) {
            console.note("Left " + Units.count(done.kept(), "item")
                    + " in the trash, where the name is taken or you may not write.");
        }
        if (done.otherVersions() > 0) {
            console.note("Left " + Units.count(done.otherVersions(), "other version")
                    + " of this path in the trash. See 'cairn trash ls', and choose with --version.");
        }
    }
}
