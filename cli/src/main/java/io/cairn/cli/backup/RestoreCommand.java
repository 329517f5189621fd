package io.cairn.cli.backup;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.cli.machine.Machine;
import io.cairn.cli.os.ThisProcess;
import io.cairn.client.Cairn;
import io.cairn.client.ClientOptions;
import io.cairn.node.NodeConfig;
import io.cairn.node.backup.BackupFile;
import io.cairn.node.restore.Restore;
import io.cairn.protocol.auth.Addresses;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.wire.AddUser;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.Identity;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Bring back lost metadata from a backup. The disks must be intact.",
            "Run it on one node's machine, as the node's user, with all nodes running. Changes since the backup are given"
                    + " up. Nothing is deleted from the disks until you run 'cairn restore --resume'."
        },
        footer = "cairn restore /backups/cairn-monday")
public final class RestoreCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", arity = "0..1", description = "What 'cairn backup' wrote")
    private @Nullable Path file;

    @Option(names = "--resume", description = "After a restore: let the cluster free space again")
    private boolean resume;

    @Option(names = "--force", description = "Restore even though the present metadata works")
    private boolean force;

    @Option(names = "--allow-missing", description = "Go on without the nodes and disks that do not answer in time")
    private boolean allowMissing;

    @Option(
            names = "--node",
            paramLabel = "HOST:PORT",
            description = "A node that has joined or moved since the backup, if the others have forgotten it")
    private List<String> nodes = List.of();

    @Override
    protected void run(Session session) throws IOException {
        if (resume == (file != null)) {
            throw wrongUsage("restore takes either a backup's FILE or --resume");
        }
        if (file != null) {
            restore(session, file);
        } else if (Restore.resumeDeletion(session.options())) {
            session.console().println("The cluster frees space again, also that of files which the backup lacked.");
        } else {
            session.console().println("Deletion was not suspended.");
        }
    }

    private void restore(Session session, Path backup) throws IOException {
        List<InetSocketAddress> addresses =
                new ArrayList<>(parse(() -> nodes.stream().map(Addresses::parse).toList()));
        LocalCluster local = new LocalCluster(ClientOptions.home());
        List<LocalNode> localNodes = local.nodes();
        localNodes.forEach(node -> addresses.add(node.address()));
        if (!localNodes.isEmpty()) {
            BackupFile.read(backup, _ -> {}); // Before anything is started.
            local.startNodes();
        }
        NodeConfig host = hostOn(localNodes);
        // Raft runs in this process for a while, and has much to say.
        LogManager.getLogManager().reset();
        Restore restore = new Restore(
                backup,
                new Restore.Host(host.name(), host.directory(), host.address(), ClusterKey.load(host.keyFile())));
        session.ifInterruptedSay("No data was deleted. Run 'cairn restore' again.");
        ClusterStatus status = restore.run(new Restore.Options(
                addresses, force, allowMissing, session.options().timeout()));
        session.console().println("Restored the metadata as of " + restore.takenAt() + ".");
        if (!status.getWritable()) {
            status.getProblemsList().forEach(session.console()::println);
        }
        ensureAdministrator(session, restore.credential(), host);
        """
        Next:
          cairn fsck                names the files that were purged or cut since the backup
          cairn restore --resume    frees space again, and gives up newer files for good
        Clients that ran before the restore must start again.
        """.lines().forEach(session.console()::println);
    }

    private static NodeConfig hostOn(List<LocalNode> localNodes) throws IOException {
        Path directory = localNodes.isEmpty()
                ? Machine.here().directory()
                : localNodes.getFirst().directory();
        NodeConfig host = NodeConfig.load(directory);
        if (!ThisProcess.owns(directory)) {
            throw new IOException("run this as %s, who owns %s. Nothing was changed."
                    .formatted(Files.getOwner(directory).getName(), directory));
        }
        return host;
    }

    /** The backup's administrators may all have been revoked since. */
    private static void ensureAdministrator(Session session, Credential own, NodeConfig host) throws IOException {
        try (Cairn cairn = Cairn.connect(own, session.options())) {
            List<Identity> users = cairn.users().list();
            if (users.stream().noneMatch(Identity::getAdministrator)) {
                Identity.Builder administrator = Identity.newBuilder()
                        .setName("restorer")
                        .setUid(ThisProcess.uid())
                        .setGid(ThisProcess.gid())
                        .setAdministrator(true);
                Path file = host.directory().resolve("restorer.credential");
                cairn.users()
                        .add(AddUser.newBuilder().setIdentity(administrator).build())
                        .save(file);
                session.console()
                        .println("Every administrator of the backup has been revoked since. A new one is in " + file
                                + ".");
            }
        }
    }
}
