package io.cairn.cli.mount;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Errors;
import io.cairn.client.CairnPath;
import io.cairn.client.ClientOptions;
import io.cairn.mount.Mount;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Make the file system appear at a directory.",
            "While the cluster is away, programs wait for it, for 10m unless --timeout says otherwise. As root, all"
                    + " users can reach the mount; otherwise it is yours alone, and needs fusermount3."
        },
        footer = "cairn mount ~/cairn")
public final class MountCommand extends Subcommand {
    /** Programs do not retry after EIO, so a mount outwaits a reboot of the cluster. A waiting one can be killed. */
    static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);

    @Option(names = "--read-only", description = "Refuse all changes")
    private boolean readOnly;

    @Option(names = "--stale-ok", description = "Read names and attributes that may be old while there is no leader")
    private boolean staleOk;

    @Option(names = "--lazy", description = "Cache and buffer shared files too; fsync shows writes to other clients")
    private boolean lazy;

    @Option(
            names = "--write-behind",
            description = "Return from creates, closes, renames and deletes at once, and commit them within a second")
    private boolean writeBehind;

    @Option(
            names = "-o",
            paramLabel = "LIST",
            split = ",",
            description = "Options as mount(8) takes them: ro, stale-ok, lazy, write-behind")
    private List<String> listed = List.of();

    @Option(names = "--foreground", description = "Serve the mount in this process, until it is unmounted")
    private boolean foreground;

    @Parameters(paramLabel = "DIRECTORY", description = "Created if need be")
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private Path directory;

    @Override
    protected void run(Session session) throws IOException {
        listed.forEach(this::turnOn);
        if (writeBehind && staleOk) {
            throw wrongUsage("--write-behind needs the cache that --stale-ok turns off. Give only one of them.");
        }
        ClientOptions client = session.options()
                .withStaleOk(staleOk)
                .withTimeout(givenTimeout().orElse(DEFAULT_TIMEOUT));
        Mount.Options options = new Mount.Options(client, readOnly, lazy, writeBehind);
        if (Mounts.clear(directory, session).isPresent()) {
            throw Errors.cannot("mount", directory, "Cairn is mounted there already. Run 'cairn umount' first.");
        }
        // A cluster that is down now is reported as by any command, not after the mount's own long wait.
        if (staleOk) {
            client.loadCredential();
        } else {
            session.cairn().stat(CairnPath.ROOT);
            session.cairn().close();
        }
        if (foreground) {
            serve(Mounts.prepare(directory, session), options, session);
        } else {
            BackgroundMount.start(Mounts.prepare(directory, session), options, session.console());
        }
    }

    private void turnOn(String option) {
        switch (option.strip().toLowerCase(Locale.ROOT).replace('_', '-')) {
            case "ro", "read-only" -> readOnly = true;
            case "stale-ok" -> staleOk = true;
            case "lazy" -> lazy = true;
            case "write-behind" -> writeBehind = true;
            case "rw", "defaults", "nosuid", "nodev", "" -> {}
            default ->
                throw wrongUsage("there is no mount option '" + option + "'. Give ro, stale-ok, lazy or write-behind.");
        }
    }

    private static void serve(Path directory, Mount.Options options, Session session) throws IOException {
        Console console = session.console();
        try (Mount mount = start(directory, options, console)) {
            session.ifInterruptedSay("Unmounting " + directory + ".");
            session.ifInterrupted(mount::close);
            console.println("Cairn is mounted at " + directory + ".");
            console.flush();
            mount.awaitUnmount();
        }
    }

    private static Mount start(Path directory, Mount.Options options, Console console) throws IOException {
        try {
            return Mount.start(
                    directory,
                    options,
                    line -> console.note(Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + line));
        } catch (IOException e) {
            throw Errors.cannot("mount", directory, Errors.describe(e));
        }
    }
}
