package io.cairn.cli.files;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Step;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.command.Tasks;
import io.cairn.cli.command.Trees;
import io.cairn.client.AttributeChange;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.FileStatus;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What chmod and chown have in common. A symbolic link is followed if it is named, and not if it is met in a tree. */
abstract class AttributeCommand extends Subcommand {
    @Option(
            names = {"-R", "--recursive"},
            description = "Change all that directories hold, too")
    private boolean recursive;

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "PATH", description = "What to change")
    private List<CairnPath> paths = List.of();

    final void change(Session session, Function<FileStatus, Optional<AttributeChange>> rule) throws IOException {
        Cairn cairn = session.cairn();
        try (Tasks tasks = new Tasks(session)) {
            for (CairnPath path : paths) {
                session.attempt(() -> {
                    DirectoryEntry top = Trees.follow(cairn, path);
                    if (!recursive) {
                        apply(cairn, top, rule);
                        return;
                    }
                    Trees.walk(session, top, entry -> {
                        Step step = () -> apply(cairn, entry, rule);
                        // A directory's change may be what allows it to be listed.
                        if (entry.status().isDirectory()) {
                            session.attempt(step);
                        } else {
                            tasks.start(0, step);
                        }
                    });
                });
            }
            tasks.finish();
        }
    }

    private static void apply(Cairn cairn, DirectoryEntry entry, Function<FileStatus, Optional<AttributeChange>> rule)
            throws IOException {
        Optional<AttributeChange> change = rule.apply(entry.status());
        if (change.isPresent()) {
            cairn.setAttributes(
                    entry.path(), entry.status().isSymbolicLink() ? change.get().ofLink() : change.get());
        }
    }
}
