package io.cairn.cli;

import io.cairn.cli.backup.BackupCommand;
import io.cairn.cli.backup.RestoreCommand;
import io.cairn.cli.bench.BenchCommand;
import io.cairn.cli.cluster.DfCommand;
import io.cairn.cli.cluster.DownCommand;
import io.cairn.cli.cluster.FsckCommand;
import io.cairn.cli.cluster.LocateCommand;
import io.cairn.cli.cluster.StatusCommand;
import io.cairn.cli.cluster.UpCommand;
import io.cairn.cli.copy.CatCommand;
import io.cairn.cli.copy.GetCommand;
import io.cairn.cli.copy.PutCommand;
import io.cairn.cli.files.ChmodCommand;
import io.cairn.cli.files.ChownCommand;
import io.cairn.cli.files.DuCommand;
import io.cairn.cli.files.LsCommand;
import io.cairn.cli.files.MkdirCommand;
import io.cairn.cli.files.MvCommand;
import io.cairn.cli.files.RmCommand;
import io.cairn.cli.files.SnapshotCommand;
import io.cairn.cli.files.StatCommand;
import io.cairn.cli.machine.InitCommand;
import io.cairn.cli.machine.InviteCommand;
import io.cairn.cli.machine.NodeCommand;
import io.cairn.cli.mount.MountCommand;
import io.cairn.cli.mount.UmountCommand;
import io.cairn.cli.policy.PolicyCommand;
import io.cairn.cli.records.AppendCommand;
import io.cairn.cli.records.TailCommand;
import io.cairn.cli.trash.TrashCommand;
import io.cairn.cli.user.UserCommand;
import io.cairn.cli.watch.BalanceCommand;
import io.cairn.cli.watch.DashboardCommand;
import io.cairn.cli.watch.EventsCommand;
import io.cairn.cli.watch.TraceCommand;
import java.util.List;

/** Every command, under the heading that it has in the help. */
final class Commands {
    record Entry(String heading, String name, Class<?> type) {}

    private static final String RUN = "Run a local cluster";
    private static final String MACHINES = "Run a cluster of machines";
    private static final String MOUNT = "Use it as a directory";
    private static final String COPY = "Copy in and out";
    private static final String FILES = "Work with files";
    private static final String INSPECT = "Look at a cluster";
    private static final String GUARD = "Keep it safe";
    private static final String SHELL = "Set up a shell";

    static final List<Entry> ALL = List.of(
            new Entry(RUN, "up", UpCommand.class),
            new Entry(RUN, "down", DownCommand.class),
            new Entry(MACHINES, "init", InitCommand.class),
            new Entry(MACHINES, "invite", InviteCommand.class),
            new Entry(MACHINES, "node", NodeCommand.class),
            new Entry(MOUNT, "mount", MountCommand.class),
            new Entry(MOUNT, "umount", UmountCommand.class),
            new Entry(COPY, "put", PutCommand.class),
            new Entry(COPY, "get", GetCommand.class),
            new Entry(COPY, "cat", CatCommand.class),
            new Entry(COPY, "append", AppendCommand.class),
            new Entry(COPY, "tail", TailCommand.class),
            new Entry(FILES, "ls", LsCommand.class),
            new Entry(FILES, "stat", StatCommand.class),
            new Entry(FILES, "mkdir", MkdirCommand.class),
            new Entry(FILES, "mv", MvCommand.class),
            new Entry(FILES, "snapshot", SnapshotCommand.class),
            new Entry(FILES, "rm", RmCommand.class),
            new Entry(FILES, "trash", TrashCommand.class),
            new Entry(FILES, "chmod", ChmodCommand.class),
            new Entry(FILES, "chown", ChownCommand.class),
            new Entry(FILES, "du", DuCommand.class),
            new Entry(FILES, "policy", PolicyCommand.class),
            new Entry(INSPECT, "status", StatusCommand.class),
            new Entry(INSPECT, "dashboard", DashboardCommand.class),
            new Entry(INSPECT, "events", EventsCommand.class),
            new Entry(INSPECT, "balance", BalanceCommand.class),
            new Entry(INSPECT, "trace", TraceCommand.class),
            new Entry(INSPECT, "df", DfCommand.class),
            new Entry(INSPECT, "locate", LocateCommand.class),
            new Entry(INSPECT, "fsck", FsckCommand.class),
            new Entry(INSPECT, "bench", BenchCommand.class),
            new Entry(GUARD, "user", UserCommand.class),
            new Entry(GUARD, "backup", BackupCommand.class),
            new Entry(GUARD, "restore", RestoreCommand.class),
            new Entry(SHELL, "completion", CompletionCommand.class));

    private Commands() {}
}
