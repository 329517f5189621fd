package io.cairn.node.restore;

import io.cairn.consensus.disk.GroupMemory;
import io.cairn.manager.member.Seats;
import io.cairn.manager.restore.ManagerRestoration;
import io.cairn.metadata.backup.RestoredShards;
import io.cairn.metadata.backup.ShardRestoration;
import io.cairn.node.backup.BackupFile;
import io.cairn.node.raft.RestoredSeats;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** All the Raft groups that a restore makes on its host, open side by side. */
final class StagedGroups implements RestoredShards, Closeable {
    private final GroupMemory memory = new GroupMemory();

    /** By group, so the manager is first. */
    private final List<SoleMember> members = new ArrayList<>();

    /** Makes the groups, and fills them with the rows of the backup that a restore keeps. */
    void load(Path backup, int shards, RestoredSeats seats, String host) throws IOException {
        for (int group = Seats.MANAGER; group <= shards; group++) {
            members.add(new SoleMember(seats.prepare(group), group, host, memory));
        }
        BackupFile.read(
                backup,
                page -> members.get(page.getGroup())
                        .load(
                                page,
                                page.getGroup() == Seats.MANAGER
                                        ? ManagerRestoration::keeps
                                        : ShardRestoration::keeps));
        for (SoleMember member : members) {
            member.finishLoading();
        }
    }

    @Override
    public int count() {
        return members.size() - 1;
    }

    @Override
    public <T> T commit(int group, Change<T> change) throws IOException {
        return members.get(group).commit(change);
    }

    @Override
    public void close() throws IOException {
        if (members.isEmpty()) {
            memory.close();
            return;
        }
        try (Closeable _ = this) {
            members.removeLast().close();
        }
    }
}
