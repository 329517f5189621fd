package io.cairn.cli.cluster;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Units;
import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.machine.Machine;
import io.cairn.cli.mount.Mounts;
import io.cairn.client.ClientOptions;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(description = "Unmount and stop the local cluster. Its data stays.", footer = "cairn down")
public final class DownCommand extends Subcommand {
    @Override
    protected void run(Session session) throws IOException {
        LocalCluster cluster = new LocalCluster(ClientOptions.home());
        if (Machine.here().hasNode()) {
            throw new IOException(
                    cluster.home()
                            + " holds this machine's node, not a local cluster. To stop it, stop its service, or end 'cairn node run' with SIGTERM or Ctrl-C.");
        }
        Mounts.unmountLocal(cluster, session);
        int stopped = cluster.down();
        String outcome = stopped == 0
                ? "No cluster is running in "
                : "Stopped " + Units.count(stopped, "node") + ". The data stays in ";
        session.console().println(outcome + cluster.home() + ".");
    }
}
