package io.cairn.cli.files;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Create directories.", footer = "cairn mkdir -p /logs/2027/01")
public final class MkdirCommand extends Subcommand {
    @Option(
            names = {"-p", "--parents"},
            description = "Create missing parents, and accept a directory that exists")
    private boolean parents;

    @Option(
            names = {"-m", "--mode"},
            paramLabel = "MODE",
            description = "Permissions, as for chmod (default: 755)")
    private String mode = "755";

    @Parameters(paramLabel = "PATH", arity = "1..*", description = "The new directories")
    private List<CairnPath> paths = List.of();

    @Override
    protected void run(Session session) throws IOException {
        int permissions = parse(() -> ModeChange.parse(mode)).apply(0777, true);
        Cairn cairn = session.cairn();
        for (CairnPath path : paths) {
            session.attempt(() -> {
                if (parents) {
                    // The mode is for the last name only.
                    cairn.createDirectories(path.parent().orElse(path));
                    cairn.createDirectories(path, permissions);
                } else {
                    cairn.createDirectory(path, permissions);
                }
            });
        }
    }
}
