package io.cairn.cli.cluster;

import com.google.gson.JsonObject;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Errors;
import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.cli.machine.Machine;
import io.cairn.cli.watch.Activity;
import io.cairn.client.Cairn;
import io.cairn.client.ClientOptions;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.wire.ClusterStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Show health, nodes, capacity and repairs, and what to do about any trouble.",
            "The exit status is 1 if no node answers."
        },
        footer = "cairn status --json")
public final class StatusCommand extends Subcommand {
    private static final Duration POLL_PERIOD = Duration.ofMillis(200);

    @Option(names = "--json", description = "Print JSON")
    private boolean json;

    @Option(
            names = "--wait",
            description =
                    "First wait until health is ok, and so the next node may be restarted. With --timeout, fail after that long")
    private boolean wait;

    @Override
    protected void run(Session session) throws IOException {
        Optional<LocalCluster> local = LocalCluster.owning(session.options().credential());
        List<LocalNode> localNodes = local.isPresent() ? local.get().nodes() : List.of();
        Optional<ClusterStatus> leaderless;
        ClusterStatus status;
        try {
            leaderless = wait ? Optional.empty() : statusWithoutManager(session.options(), local);
            status = leaderless.isPresent() ? leaderless.get() : ask(session);
        } catch (IOException e) {
            if (json) {
                ClusterStatus unavailable = ClusterStatus.newBuilder()
                        .setHealth(ClusterStatus.Health.UNAVAILABLE)
                        .addProblems(Errors.describe(e))
                        .build();
                session.console()
                        .println(StatusJson.of(new StatusReport(unavailable, localNodes))
                                .toString());
            }
            throw e;
        }
        StatusReport report = new StatusReport(status, localNodes);
        Optional<Activity> activity = leaderless.isPresent()
                ? Optional.empty()
                : Activity.ifAvailable(session.cairn().monitor());
        if (json) {
            JsonObject object = StatusJson.of(report);
            if (activity.isPresent()) {
                activity.get().addTo(object);
            }
            session.console().println(object.toString());
        } else {
            new StatusText(report, session.console()).print();
            activity.ifPresent(present -> present.print(session.console()));
        }
        if (wait && status.getHealth() != ClusterStatus.Health.OK) {
            throw new IOException("health is not ok yet, so do not stop another node");
        }
    }

    private ClusterStatus ask(Session session) throws IOException {
        return wait ? awaitHealth(session) : session.cairn().status();
    }

    /**
     * A node that has started without the manager admits no user, and that is when its status matters most. So beside a
     * node's key, the founder first asks with that.
     */
    private static Optional<ClusterStatus> statusWithoutManager(ClientOptions options, Optional<LocalCluster> local)
            throws IOException {
        Path keyFile = local.isPresent() ? local.get().keyFile() : Machine.keyBeside(options.credential());
        if (!Files.isReadable(keyFile) || (local.isPresent() && !local.get().isRunning())) {
            return Optional.empty();
        }
        Credential user = options.loadCredential();
        ClusterKey key = ClusterKey.load(keyFile);
        if (!user.cluster().equals(key.cluster())
                || user.claimed().getCredential() != ClusterKey.FOUNDER.getCredential()) {
            return Optional.empty();
        }
        try (Cairn cairn = Cairn.connect(key.issueToSelf("cairn status", user.nodes()), options.withCaching(false))) {
            return Optional.of(cairn.status())
                    .filter(status -> status.getManager().isEmpty());
        }
    }

    private ClusterStatus awaitHealth(Session session) throws IOException {
        long start = System.nanoTime();
        Duration limit = givenTimeout().orElse(ChronoUnit.FOREVER.getDuration());
        ClusterStatus status = session.cairn().status();
        while (status.getHealth() != ClusterStatus.Health.OK
                && Duration.ofNanos(System.nanoTime() - start).compareTo(limit) < 0) {
            LockSupport.parkNanos(POLL_PERIOD.toNanos());
            status = session.cairn().status();
        }
        return status;
    }
}
