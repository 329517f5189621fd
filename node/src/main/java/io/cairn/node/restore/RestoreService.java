package io.cairn.node.restore;

import com.google.protobuf.MessageLite;
import io.cairn.client.cluster.Futures;
import io.cairn.node.link.DiskRevocations;
import io.cairn.node.link.Peers;
import io.cairn.node.raft.RaftGroups;
import io.cairn.node.raft.RestoredSeats;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Handler;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.Adopting;
import io.cairn.protocol.wire.CutObjects;
import io.cairn.protocol.wire.DiskInventory;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.ExpectedObject;
import io.cairn.protocol.wire.FindCut;
import io.cairn.protocol.wire.Inventory;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.ObjectKey;
import io.cairn.protocol.wire.RestoreRequest;
import io.cairn.protocol.wire.Roster;
import io.cairn.storage.StorageRole;
import io.cairn.storage.store.ObjectStat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A node's side of a restore. It needs no manager, and takes orders only from a holder of the cluster's key. */
public final class RestoreService implements Handler {
    private static final int DISK_SECONDS = 20;

    private final Node self;
    private final Peers peers;
    private final RaftGroups groups;
    private final StorageRole storage;
    private final Consumer<Roster> onAdopt;
    private volatile boolean halted;

    /** {@code onAdopt} must not block. It is to restart the node through {@link #adopt}. */
    public RestoreService(Node self, Peers peers, RaftGroups groups, StorageRole storage, Consumer<Roster> onAdopt) {
        this.self = self;
        this.peers = peers;
        this.groups = groups;
        this.storage = storage;
        this.onAdopt = onAdopt;
    }

    /** Turns a stopped node to the restored groups. */
    public static void adopt(Path directory, String name, Roster roster) throws IOException {
        Peers.replace(directory, roster);
        new RestoredSeats(directory).adopt(roster, name);
    }

    @Override
    public void handle(Call call) throws CairnException {
        Audience.NODES.require(call.caller());
        RestoreRequest request = call.request(RestoreRequest.parser());
        switch (request.getOperationCase()) {
            case TAKE_INVENTORY ->
                answerAside(call, () -> inventory(request.getTakeInventory().getHalt()));
            case FIND_CUT -> answerAside(call, () -> findCut(request.getFindCut()));
            case ADOPT -> {
                call.reply(Adopting.getDefaultInstance());
                onAdopt.accept(request.getAdopt());
            }
            case OPERATION_NOT_SET -> call.fail(ErrorCode.MALFORMED, "this node does not know the request");
        }
    }

    private Inventory inventory(boolean halt) throws IOException {
        if (halt) {
            Events.BACKUP.warn(self.getName() + " leaves its Raft groups for a restore");
            halted = true;
            groups.close();
        }
        Roster roster = peers.roster();
        Inventory.Builder inventory =
                Inventory.newBuilder().setNode(self).setRoster(roster).addAllRevoked(roster.getRevokedList());
        groups.reports().stream()
                .filter(seat -> seat.getLeads() && !halted)
                .forEach(seat -> inventory.addLedGroups(seat.getGroup()));
        for (DiskReport disk : storage.disks()) {
            if (disk.getUp()) {
                inventory
                        .addAllRevoked(DiskRevocations.on(Path.of(disk.getPath())))
                        .addDisks(DiskInventory.newBuilder()
                                .setId(disk.getId())
                                .setCapacityBytes(disk.getCapacityBytes())
                                .putAllGroups(await(storage.replicas(disk.getId()))));
            } else {
                inventory.addUnusableDisks(disk.getPath());
            }
        }
        return inventory.build();
    }

    private CutObjects findCut(FindCut request) throws IOException {
        CutObjects.Builder cut = CutObjects.newBuilder();
        List<ObjectId> ids =
                request.getObjectsList().stream().map(RestoreService::idOf).toList();
        Map<ObjectId, ObjectStat> found = await(storage.stat(request.getDisk(), ids));
        for (ExpectedObject expected : request.getObjectsList()) {
            ObjectStat stat = found.get(idOf(expected));
            if (stat != null && stat.stamp().era() > expected.getEra() && stat.length() < expected.getLength()) {
                cut.addObjects(expected);
            }
        }
        return cut.build();
    }

    static ObjectId idOf(ExpectedObject expected) {
        ObjectKey key = expected.getObject();
        return new ObjectId(expected.getPool(), key.getContent(), key.getIndex(), key.getGeneration());
    }

    private static <T> T await(CompletableFuture<T> answer) throws IOException {
        return Futures.await(answer.orTimeout(DISK_SECONDS, TimeUnit.SECONDS));
    }

    private interface Work {
        MessageLite run() throws IOException;
    }

    private void answerAside(Call call, Work work) {
        Thread.ofVirtual().name("restore").start(() -> {
            try {
                call.reply(work.run());
            } catch (IOException | RuntimeException e) {
                call.fail(ErrorCode.EIO, self.getName() + " cannot read its disks: " + e.getMessage());
            }
        });
    }
}
