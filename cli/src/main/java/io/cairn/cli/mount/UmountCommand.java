package io.cairn.cli.mount;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Errors;
import io.cairn.mount.MountedDirectory;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {"Unmount, once everything written is durable.", "It also clears a mount whose process has died."
        },
        footer = "cairn umount ~/cairn")
public final class UmountCommand extends Subcommand {
    @Option(
            names = {"-f", "--force"},
            description = "Unmount even if it is in use, or its writes are not durable by --timeout")
    private boolean force;

    @Parameters(paramLabel = "DIRECTORY", description = "Where Cairn is mounted")
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private Path directory;

    @Override
    protected void run(Session session) throws IOException {
        MountedDirectory mount = Mounts.find(directory)
                .orElseThrow(() -> Errors.cannot("unmount", directory, "Cairn is not mounted there"));
        Mounts.unmount(mount, force, session);
    }
}
