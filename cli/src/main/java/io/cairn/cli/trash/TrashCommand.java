package io.cairn.cli.trash;

import com.google.gson.JsonObject;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Units;
import picocli.CommandLine.Command;

@Command(
        description = {
            "List, restore and purge what has been deleted.",
            "Deleted files stay in the trash for three days, or as 'cairn policy --trash' says. You see those that you"
                    + " own or deleted; an administrator sees all."
        },
        footer = "cairn trash restore /photos/2026",
        subcommands = {TrashLsCommand.class, TrashRestoreCommand.class, TrashPurgeCommand.class, TrashEmptyCommand.class
        })
public final class TrashCommand {

    static void reportPurged(Console console, long items, boolean json) {
        JsonObject result = new JsonObject();
        result.addProperty("purged", items);
        console.println(json ? result.toString() : "Purged " + Units.count(items, "item") + ".");
    }
}
