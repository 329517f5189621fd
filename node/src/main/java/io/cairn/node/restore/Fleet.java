package io.cairn.node.restore;

import static java.util.Objects.requireNonNull;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.wire.Adopting;
import io.cairn.protocol.wire.CutObjects;
import io.cairn.protocol.wire.ExpectedObject;
import io.cairn.protocol.wire.FindCut;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Inventory;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.RestoreRequest;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.TakeInventory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** The nodes that take part in a restore, which are found and called without a manager. */
final class Fleet {
    private static final Duration FIND_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(60);

    private final Dialer dialer;
    private final Set<Endpoint> addresses = new LinkedHashSet<>();
    private final Map<String, Endpoint> endpoints = new HashMap<>();
    private final Map<String, Inventory> inventories = new TreeMap<>();
    /** The newest that is known. */
    private Roster roster;

    Fleet(Dialer dialer, ClusterMap backup, List<InetSocketAddress> further) {
        this.dialer = dialer;
        this.roster = Roster.newBuilder()
                .setEpoch(backup.epoch())
                .addAllNodes(backup.nodes().values())
                .build();
        further.forEach(address -> addresses.add(Endpoint.of(address, Service.SERVICE_RESTORE, 0)));
    }

    /** Asks at every address that is known, and then at those that the answers name. It changes nothing. */
    void find() {
        inventories.clear();
        Set<Endpoint> asked = new HashSet<>();
        while (true) {
            roster.getNodesList().forEach(node -> addresses.add(Endpoint.of(node, Service.SERVICE_RESTORE, 0)));
            Map<Endpoint, CompletableFuture<Inventory>> answers = new HashMap<>();
            addresses.stream()
                    .filter(asked::add)
                    .forEach(address -> answers.put(address, askInventory(address, false, FIND_TIMEOUT)));
            if (answers.isEmpty()) {
                return;
            }
            answers.forEach((address, answer) -> answer.thenApply(Optional::of)
                    .exceptionally(_ -> Optional.empty())
                    .join()
                    .ifPresent(inventory -> note(address, inventory)));
        }
    }

    List<Inventory> inventories() {
        return List.copyOf(inventories.values());
    }

    boolean has(String node) {
        return inventories.containsKey(node);
    }

    /** The nodes that should have answered, and the disks that should have opened. */
    List<String> missing() {
        Stream<String> nodes = roster.getNodesList().stream()
                .filter(node -> !node.getOut() && !has(node.getName()))
                .map(Node::getName);
        Stream<String> disks = inventories.values().stream()
                .flatMap(inventory -> inventory.getUnusableDisksList().stream()
                        .map(disk -> disk + " on " + inventory.getNode().getName()));
        return Stream.concat(nodes, disks).toList();
    }

    boolean hasLeader(int group) {
        return inventories.values().stream()
                .anyMatch(node -> node.getLedGroupsList().contains(group));
    }

    /** Stops the old groups, and only then takes the inventories that count, since until then chains could change. */
    void halt() throws IOException {
        for (int round = 0; round < 2; round++) {
            Map<Endpoint, CompletableFuture<Inventory>> answers = new HashMap<>();
            for (String name : inventories.keySet()) {
                answers.put(endpointOf(name), askInventory(endpointOf(name), round == 0, CALL_TIMEOUT));
            }
            for (Map.Entry<Endpoint, CompletableFuture<Inventory>> answer : answers.entrySet()) {
                note(answer.getKey(), Futures.await(answer.getValue()));
            }
        }
    }

    /** Asks a disk that the restored map trusts for each object. One whose group is lost is not cut, but gone. */
    List<ExpectedObject> findCut(ClusterMap map, List<ExpectedObject> objects) throws IOException {
        Map<Long, FindCut.Builder> byDisk = new HashMap<>();
        for (ExpectedObject object : objects) {
            Group group = map.groupOf(RestoreService.idOf(object));
            if (group != null && group.getActiveDisksCount() > 0) {
                byDisk.computeIfAbsent(
                                group.getActiveDisks(0),
                                disk -> FindCut.newBuilder().setDisk(disk))
                        .addObjects(object);
            }
        }
        List<CompletableFuture<CutObjects>> answers = byDisk.values().stream()
                .map(find -> dialer.call(
                        endpointOf(requireNonNull(map.nodeOf(find.getDisk())).getName()),
                        RestoreRequest.newBuilder().setFindCut(find).build(),
                        CutObjects.parser(),
                        CALL_TIMEOUT))
                .toList();
        List<ExpectedObject> cut = new ArrayList<>();
        for (CompletableFuture<CutObjects> answer : answers) {
            cut.addAll(Futures.await(answer).getObjectsList());
        }
        return cut;
    }

    /** The host comes last, so that the new groups start when the old ones are out of reach. */
    void adopt(Roster restored, String host) throws IOException {
        RestoreRequest request = RestoreRequest.newBuilder().setAdopt(restored).build();
        Function<String, CompletableFuture<Adopting>> tell =
                name -> dialer.call(endpointOf(name), request, Adopting.parser(), CALL_TIMEOUT);
        Futures.await(Futures.all(inventories.keySet().stream()
                .filter(name -> !name.equals(host))
                .map(tell)
                .toList()));
        Futures.await(tell.apply(host));
    }

    private CompletableFuture<Inventory> askInventory(Endpoint node, boolean halt, Duration timeout) {
        RestoreRequest request = RestoreRequest.newBuilder()
                .setTakeInventory(TakeInventory.newBuilder().setHalt(halt))
                .build();
        return dialer.call(node, request, Inventory.parser(), timeout);
    }

    private void note(Endpoint address, Inventory inventory) {
        endpoints.put(inventory.getNode().getName(), address);
        inventories.put(inventory.getNode().getName(), inventory);
        if (inventory.getRoster().getEpoch() > roster.getEpoch()) {
            roster = inventory.getRoster();
        }
    }

    private Endpoint endpointOf(String node) {
        return requireNonNull(endpoints.get(node));
    }
}
