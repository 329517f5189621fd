package io.cairn.cli.cluster;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Units;
import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.cli.machine.Machine;
import io.cairn.cli.mount.Mounts;
import io.cairn.cli.watch.Activity;
import io.cairn.client.Cairn;
import io.cairn.client.ClientOptions;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ClusterStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Start a local cluster in the background.",
            "Run again, it starts the nodes that are down and adds nodes up to N. The cluster's files are in"
                    + " CAIRN_HOME (default: ~/.cairn)."
        },
        footer = "cairn up --nodes 5")
public final class UpCommand extends Subcommand {
    @Option(names = "--nodes", paramLabel = "N", description = "How many nodes (default: as before, or 3)")
    private @Nullable Integer nodes;

    @Option(
            names = "--port",
            paramLabel = "P",
            description = "The first of the ports P to P+99 that it may use (default: as before, or 7400)")
    private @Nullable Integer port;

    @Option(names = "--tls", description = "Create it to encrypt all traffic, as a cluster of real machines does")
    private boolean tls;

    @Option(names = "--mount", paramLabel = "DIR", description = "Also mount it at this directory")
    private @Nullable Path mount;

    @Option(names = "--write-behind", description = "With --mount: as for 'cairn mount'")
    private boolean writeBehind;

    @Override
    protected void run(Session session) throws IOException {
        if (writeBehind && mount == null) {
            throw wrongUsage("--write-behind is for a mount. Add --mount DIR.");
        }
        LocalCluster cluster = new LocalCluster(ClientOptions.home());
        if (Machine.here().hasNode()) {
            throw new IOException(
                    cluster.home()
                            + " holds this machine's node, which 'cairn node run' starts. For a local cluster too, set CAIRN_HOME to another directory.");
        }
        session.ifInterruptedSay("Run 'cairn up' to finish starting the cluster, or 'cairn down' to stop it.");
        LocalCluster.Options options =
                parse(() -> LocalCluster.Options.DEFAULT.port(port).nodes(nodes).tls(tls));
        ClusterStatus status = cluster.up(options.timeout(session.options().timeout()));

        Console console = session.console();
        List<LocalNode> all = cluster.nodes();
        console.println("Cairn is up: %s from 127.0.0.1:%s, with data and logs in %s."
                .formatted(
                        Units.count(all.size(), "node"),
                        all.getFirst().address().getPort(),
                        cluster.home()));
        printDashboard(cluster, session);
        status.getProblemsList().forEach(console::println);
        if (nodes != null && nodes < all.size()) {
            console.note("The cluster already had " + all.size() + " nodes, and 'cairn up' removes none.");
        }
        if (mount != null) {
            Mounts.mountLocal(cluster, mount, writeBehind, session);
        }
        """

        Try:
          cairn put README.md /     copy a file in
          cairn ls -l /             list it
          cairn status              see the nodes
          cairn down                stop; the data stays
        """.replace("cairn", System.getProperty("cairn.command", "cairn"))
                .lines()
                .forEach(console::println);
    }

    private static void printDashboard(LocalCluster cluster, Session session) throws IOException {
        try (Cairn cairn = Cairn.connect(session.options().withCredential(cluster.credential()))) {
            session.console()
                    .println("Dashboard: "
                            + new Activity(cairn.monitor()).dashboard().orElse("none; 'cairn events' says why"));
        } catch (CairnException e) {
            session.console().note("The dashboard's address is not known: " + e.getMessage());
        }
    }
}
