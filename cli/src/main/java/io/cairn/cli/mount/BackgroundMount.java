package io.cairn.cli.mount;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cairn.cli.console.Console;
import io.cairn.cli.os.ThisProcess;
import io.cairn.client.ClientOptions;
import io.cairn.mount.Mount;
import io.cairn.protocol.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs {@code cairn mount --foreground} in a process that outlives this one, with the same Java and its flags. */
final class BackgroundMount {

    private BackgroundMount() {}

    /** Returns when the directory is usable. */
    static void start(Path directory, Mount.Options options, Console console) throws IOException {
        Path log = logOf(directory);
        PrivateFiles.write(log, new byte[0]);
        Process process = new ProcessBuilder(command(directory, options))
                .directory(new File("/"))
                .redirectInput(new File("/dev/null"))
                .redirectError(log.toFile())
                .start();
        String mounted = process.inputReader(UTF_8).readLine();
        if (mounted == null) {
            throw new IOException(Console.firstErrorIn(log)
                    .orElse("cannot mount " + directory + ": its process ended. See " + log + "."));
        }
        console.println(mounted + " Its log is " + log + ".");
    }

    private static Path logOf(Path directory) throws IOException {
        Path logs = ClientOptions.home().toAbsolutePath().resolve("mounts");
        PrivateFiles.createDirectories(logs);
        return logs.resolve("%08x.log".formatted(directory.toString().hashCode()));
    }

    private static List<String> command(Path directory, Mount.Options options) throws IOException {
        ClientOptions client = options.client();
        List<String> command = new ArrayList<>(List.of("setsid"));
        command.addAll(ThisProcess.program());
        command.add("--credential=" + client.credential().toAbsolutePath());
        command.add("--timeout=" + client.timeout().toMillis() + "ms");
        command.addAll(List.of(
                "mount",
                "--foreground",
                "--read-only=" + options.readOnly(),
                "--stale-ok=" + client.staleOk(),
                "--lazy=" + options.lazy(),
                "--write-behind=" + options.writeBehind(),
                directory.toString()));
        return command;
    }
}
