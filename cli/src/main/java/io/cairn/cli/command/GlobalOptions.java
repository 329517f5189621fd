package io.cairn.cli.command;

import static picocli.CommandLine.ScopeType.INHERIT;

import io.cairn.cli.console.Console;
import io.cairn.client.ClientOptions;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The top-level command, with the options that may stand before or after any subcommand. */
@Command(name = "cairn", description = "A fault-tolerant shared file system.")
public final class GlobalOptions {
    @Option(
            names = "--credential",
            paramLabel = "FILE",
            scope = INHERIT,
            description = "Cluster and identity to use (default: CAIRN_CREDENTIAL, or the local cluster)")
    private @Nullable Path credential;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            scope = INHERIT,
            description = "How long to wait for the cluster (default: 60s)")
    @Nullable
    Duration timeout;

    @Option(
            names = "--trace",
            scope = INHERIT,
            description = "Print the id by which 'cairn trace' shows this command's requests")
    boolean trace;

    @Option(names = "--help", usageHelp = true, scope = INHERIT, description = "Show this help")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version")
    boolean version;

    final Console console;

    public GlobalOptions(Console console) {
        this.console = console;
    }

    ClientOptions clientOptions() {
        ClientOptions options = ClientOptions.defaults();
        if (credential != null) {
            options = options.withCredential(credential);
        }
        return timeout == null ? options : options.withTimeout(timeout);
    }
}
