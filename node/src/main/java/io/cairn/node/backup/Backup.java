package io.cairn.node.backup;

import com.google.protobuf.ByteString;
import io.cairn.client.ClientOptions;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.PrivateFiles;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.wire.BackupPart;
import io.cairn.protocol.wire.BackupSummary;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.ExportRows;
import io.cairn.protocol.wire.NodeStatus;
import io.cairn.protocol.wire.RowPage;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.ShardStatus;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Copies the Raft groups from their leaders, a page at a time. All shards are copied as they were at one instant. */
public final class Backup {
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration PAUSE = Duration.ofMillis(200);

    private record Cursor(Endpoint leader, ByteString after) {}

    /** The same for each try, which so takes over the copies that the last one left. */
    private final long export = new SecureRandom().nextLong();

    private final Cluster cluster;
    private final Dialer dialer;

    private Backup(Cluster cluster, Dialer dialer) {
        this.cluster = cluster;
        this.dialer = dialer;
    }

    /** Creates or replaces the file, whole or not at all. If a leader fails meanwhile, it starts again. */
    public static void take(ClientOptions options, Path file) throws IOException {
        try (Cluster cluster = options.connect();
                Dialer dialer = new Dialer(cluster.loop(), cluster.credential())) {
            // The nodes would refuse too, but they do not even tell an ordinary user whom to ask.
            Audience.ADMINISTRATORS.require(cluster.credential().claimed());
            Backup backup = new Backup(cluster, dialer);
            for (long deadline = 0; ; LockSupport.parkNanos(PAUSE.toNanos())) {
                try {
                    PrivateFiles.write(file, backup::writeTo);
                    return;
                } catch (CairnException e) {
                    deadline = deadline != 0
                            ? deadline
                            : System.nanoTime() + options.timeout().toNanos();
                    if (e.code() != ErrorCode.UNAVAILABLE || System.nanoTime() - deadline >= 0) {
                        throw new CairnException(e.code(), "cannot take a backup: " + e.getMessage());
                    }
                }
            }
        }
    }

    /** The manager comes after the shards, so that it knows every pool that they name. */
    private void writeTo(OutputStream out) throws IOException {
        ClusterStatus status = Futures.await(cluster.status());
        List<Endpoint> shards = new ArrayList<>();
        for (ShardStatus shard : status.getShardsList()) {
            shards.add(leaderOf(shard.getId(), shard.getLeader(), status));
        }
        List<Endpoint> manager = List.of(leaderOf(Seats.MANAGER, status.getManager(), status));
        BackupFile file = new BackupFile(out);
        if (shards.size() > 1) {
            tell(shards, ExportRows.Step.HOLD);
        }
        tell(shards, shards.size() > 1 ? ExportRows.Step.CUT_HELD : ExportRows.Step.CUT);
        if (Futures.await(cluster.status()).getShardsCount() != shards.size()) {
            throw new CairnException(ErrorCode.UNAVAILABLE, "the shards are changing");
        }
        copy(shards, file);
        tell(manager, ExportRows.Step.CUT);
        copy(manager, file);
        file.write(BackupPart.newBuilder()
                .setSummary(BackupSummary.newBuilder()
                        .setCluster(cluster.credential().cluster())
                        .setTakenAt(Instant.now().getEpochSecond())
                        .setMap(Futures.await(cluster.fetchMap()).whole())));
    }

    private static Endpoint leaderOf(int group, String leader, ClusterStatus status) throws CairnException {
        return status.getNodesList().stream()
                .map(NodeStatus::getNode)
                .filter(node -> node.getName().equals(leader))
                .map(node -> Endpoint.of(node, Service.SERVICE_BACKUP, group))
                .findAny()
                .orElseThrow(() -> new CairnException(
                        ErrorCode.UNAVAILABLE, Seats.describe(group) + " has no leader. See 'cairn status'."));
    }

    private void tell(List<Endpoint> leaders, ExportRows.Step step) throws IOException {
        Futures.await(Futures.all(leaders.stream()
                .map(leader -> ask(leader, ExportRows.newBuilder().setStep(step)))
                .toList()));
    }

    /** The groups take turns, since each drops a copy that nobody reads. */
    private void copy(List<Endpoint> leaders, BackupFile file) throws IOException {
        Deque<Cursor> unfinished = new ArrayDeque<>();
        leaders.forEach(leader -> unfinished.add(new Cursor(leader, ByteString.EMPTY)));
        while (!unfinished.isEmpty()) {
            Cursor cursor = unfinished.remove();
            RowPage page =
                    Futures.await(ask(cursor.leader(), ExportRows.newBuilder().setAfter(cursor.after())));
            if (page.getRowsCount() > 0) {
                file.write(BackupPart.newBuilder().setPage(page));
                unfinished.add(
                        new Cursor(cursor.leader(), page.getRowsList().getLast().getKey()));
            }
        }
    }

    private CompletableFuture<RowPage> ask(Endpoint leader, ExportRows.Builder request) {
        return dialer.call(leader, request.setExport(export).build(), RowPage.parser(), CALL_TIMEOUT);
    }
}
