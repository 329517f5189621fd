package io.cairn.cli.watch;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.client.Monitor;
import io.cairn.protocol.wire.DashboardPass;
import java.io.IOException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Print an address that opens the dashboard, signed in for 12 hours.",
            "Only administrators may. Treat the address as a password."
        },
        footer = "cairn dashboard --node node2")
public final class DashboardCommand extends Subcommand {
    @Option(names = "--node", paramLabel = "NAME", description = "The node to serve it (default: the first that is up)")
    private @Nullable String node;

    @Option(names = "--metrics-token", description = "Instead, print a lasting token that opens only /metrics")
    private boolean metricsToken;

    @Option(
            names = "--authority",
            description = "Instead, print the certificate that browsers and Prometheus must trust")
    private boolean authority;

    @Override
    protected void run(Session session) throws IOException {
        if (Stream.of(node != null, metricsToken, authority)
                        .filter(given -> given)
                        .count()
                > 1) {
            throw wrongUsage("give only one of --node, --metrics-token and --authority");
        }
        Monitor monitor = session.cairn().monitor();
        if (metricsToken) {
            session.console().println(monitor.token(DashboardPass.Scope.METRICS));
        } else if (authority) {
            monitor.authority().lines().forEach(session.console()::println);
        } else {
            session.console().println(address(monitor));
        }
    }

    private String address(Monitor monitor) throws IOException {
        return new Activity(monitor)
                .dashboard(name -> node == null || node.equals(name))
                .orElseThrow(() -> new IOException((node == null ? "no node" : "no node named " + node)
                        + " is up and serves a dashboard. 'cairn status' lists the nodes, and 'cairn events' says if"
                        + " one found its dashboard's port taken."));
    }
}
