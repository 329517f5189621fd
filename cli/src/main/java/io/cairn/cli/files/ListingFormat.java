package io.cairn.cli.files;

import io.cairn.cli.command.Paths;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.JsonList;
import io.cairn.cli.console.Table;
import io.cairn.cli.console.Units;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.FileStatus;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

/** How ls prints what it finds. */
sealed interface ListingFormat extends AutoCloseable {
    /** The entries that follow are this directory's. */
    void heading(CairnPath directory);

    void entry(String name, DirectoryEntry entry);

    @Override
    void close();

    final class Text implements ListingFormat {
        private final Console console;
        private final boolean detailed;
        private final boolean human;
        private final Table table;
        private boolean started;

        Text(Console console, boolean detailed, boolean human) {
            this.console = console;
            this.detailed = detailed;
            this.human = human;
            this.table = new Table(console, "lrllrll", 1);
        }

        @Override
        public void heading(CairnPath directory) {
            table.flush();
            if (started) {
                console.println("");
            }
            console.println(Paths.text(directory) + ":");
            started = true;
        }

        @Override
        public void entry(String name, DirectoryEntry entry) {
            started = true;
            if (!detailed) {
                console.println(name);
                return;
            }
            FileStatus status = entry.status();
            LocalDateTime modified = LocalDateTime.ofInstant(status.modified(), ZoneId.systemDefault());
            table.row(
                    Descriptions.permissions(status),
                    status.links(),
                    Descriptions.owner(status),
                    Descriptions.group(status),
                    status.isDevice() ? Descriptions.device(status) : size(status),
                    modified.truncatedTo(ChronoUnit.MINUTES).toString().replace('T', ' '),
                    Descriptions.withTarget(name, status));
        }

        @Override
        public void close() {
            table.close();
        }

        private String size(FileStatus status) {
            return human ? Units.shortSize(status.size()) : Long.toString(status.size());
        }
    }

    final class Json implements ListingFormat {
        private final JsonList list;

        Json(Console console) {
            this.list = new JsonList(console);
        }

        /** Each entry has its whole path. */
        @Override
        public void heading(CairnPath directory) {}

        @Override
        public void entry(String name, DirectoryEntry entry) {
            list.add(Descriptions.toJson(entry));
        }

        @Override
        public void close() {
            list.close();
        }
    }
}
