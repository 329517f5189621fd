package io.cairn.simulator;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Group;
import io.cairn.storage.chain.Incident;
import io.cairn.storage.store.KeyRange;
import io.cairn.storage.store.ListedObject;
import io.cairn.storage.store.ObjectStore;
import io.cairn.storage.store.ReadResult;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A simulated cluster, its clients, and the checks on both. */
final class World {
    final Timeline time;
    final Settings settings;
    final Network network;
    final SimulatedManager manager;
    final List<SimulatedNode> nodes = new ArrayList<>();
    final List<SimulatedClient> clients = new ArrayList<>();
    final List<ObjectId> objects = new ArrayList<>();
    final Map<String, Long> counts = new HashMap<>();

    /** The chance that a sync or a read is slow. */
    double slowDisks;
    /** The chance that a read for a peer fails its checksum. */
    double misreads;

    /** Told of each incident that a disk notes. */
    Consumer<Incident> onIncident = _ -> {};

    long era;

    private final Map<ObjectId, History> histories = new LinkedHashMap<>();
    private long instant;
    private char mark;

    World(Timeline time, Settings settings) {
        this.time = time;
        this.settings = settings;
        this.network = new Network(time);
        this.manager = new SimulatedManager(this);
        for (int i = 0; i < settings.nodes(); i++) {
            nodes.add(new SimulatedNode(this, String.valueOf((char) ('a' + i))));
        }
        for (int i = 0; i < 3; i++) {
            clients.add(new SimulatedClient(this));
        }
        for (long i = time.upTo(4); i >= 0; i--) {
            objects.add(new ObjectId(MapKeeper.POOL, time.random.nextLong(), 0, 0));
        }
    }

    ClusterMap map() {
        return manager.keeper.map();
    }

    SimulatedNode node(String name) {
        return nodes.get(name.charAt(0) - 'a');
    }

    SimulatedNode nodeOf(long disk) {
        return node(map().nodeOf(disk).getName());
    }

    List<SimulatedDisk> disks() {
        return nodes.stream().flatMap(node -> node.disks.stream()).toList();
    }

    History history(ObjectId object) {
        return histories.computeIfAbsent(object, _ -> new History());
    }

    /** Orders what clients do and see, also within one moment of simulated time. */
    long nextInstant() {
        return ++instant;
    }

    char nextMark() {
        return ++mark;
    }

    void count(String what) {
        counts.merge(what, 1L, Long::sum);
    }

    long countOf(String what) {
        return counts.getOrDefault(what, 0L);
    }

    /** Has the clients start some operations within a few milliseconds. */
    void burst(int operations) {
        for (int i = 0; i < operations; i++) {
            time.after(time.upTo(8 * Timeline.MILLI), time.anyOf(clients)::act);
        }
    }

    /** Keeps a few operations going, and some reads by a client that is slow to notice new chains. */
    void trickle(SimulatedClient laggard, BooleanSupplier goOn) {
        if (goOn.getAsBoolean()) {
            time.anyOf(clients).act();
            laggard.readStubbornly();
            time.after(time.upTo(200 * Timeline.MILLI), () -> trickle(laggard, goOn));
        }
    }

    /** Runs until a condition holds, and returns how long that took. */
    long runUntil(String what, long step, BooleanSupplier condition) {
        long start = time.now();
        while (!condition.getAsBoolean()) {
            if (time.now() - start > 40 * Timeline.SECOND) {
                checkHistories();
                throw new AssertionError("it never came true that " + what + ":\n" + map().whole());
            }
            time.run(step);
        }
        return time.now() - start;
    }

    void settle() {
        runUntil(
                "all groups have their copies and all mutations their answers",
                100 * Timeline.MILLI,
                () -> nodes.stream().allMatch(SimulatedNode::isRegistered)
                        && manager.keeper.isSettled()
                        && clients.stream().allMatch(SimulatedClient::isIdle));
    }

    /** Reads everything from every member, and checks all that was ever seen. */
    void check() {
        runUntil("every member answers reads", 0, this::readEverything);
        checkHistories();
        runUntil("replicas are identical, and other disks hold nothing", 100 * Timeline.MILLI, this::isTidy);
    }

    private boolean readEverything() {
        SimulatedClient client = clients.getFirst();
        client.refreshMap();
        long expected = countOf("reads");
        for (ObjectId object : objects) {
            for (long disk : map().groupOf(object).getActiveDisksList()) {
                client.read(object, 0, Operation.CELLS, disk, () -> {});
                expected++;
            }
        }
        time.run(100 * Timeline.MILLI);
        return countOf("reads") >= expected;
    }

    private void checkHistories() {
        histories.forEach((object, history) -> history.check(object));
    }

    private boolean isTidy() {
        for (Group group : map().groups().values()) {
            Set<List<Object>> copies = new HashSet<>();
            for (SimulatedDisk disk : disks()) {
                List<Object> copy = contents(disk.memory(), group);
                if (group.getActiveDisksList().contains(disk.id())) {
                    copies.add(copy);
                } else if (!copy.isEmpty()) {
                    return false;
                }
            }
            if (copies.size() != 1) {
                return false;
            }
        }
        return nodes.stream().noneMatch(SimulatedNode::holdsBuffers)
                && disks().stream().noneMatch(this::remembersASplitGroup);
    }

    private boolean remembersASplitGroup(SimulatedDisk disk) {
        return Stream.of("S", "L", "C")
                .flatMap(kind ->
                        disk.scan(KeyRange.withPrefix(ByteString.copyFromUtf8(kind)), Integer.MAX_VALUE).stream())
                .anyMatch(record -> !map().groups()
                        .containsKey(record.key().asReadOnlyByteBuffer().getLong(1)));
    }

    /** A copy's objects with their stamps and checksums, and its clients' answers. */
    static List<Object> contents(ObjectStore store, Group group) {
        GroupId id = GroupId.decode(group.getId());
        List<Object> contents = new ArrayList<>();
        for (ListedObject object : store.list(id.pool(), id.firstHash(), id.lastHash(), null, Integer.MAX_VALUE)) {
            contents.add(object);
            store.readVerified(
                    object.id(),
                    0,
                    (int) object.stat().length(),
                    read -> contents.add(((ReadResult.Found<ByteBuf>) read).checksums()));
        }
        ByteBuffer prefix = ByteBuffer.allocate(1 + Long.BYTES)
                .put(SimulatedDisk.CLIENT_RECORDS)
                .putLong(group.getId());
        contents.addAll(store.scan(KeyRange.withPrefix(ByteString.copyFrom(prefix.array())), Integer.MAX_VALUE));
        return contents;
    }
}
