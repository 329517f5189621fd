package io.cairn.simulator.sharing;

import static io.cairn.protocol.wire.Attributes.Type.DIRECTORY;
import static io.cairn.protocol.wire.Attributes.Type.FILE;
import static io.cairn.protocol.wire.Attributes.Type.SYMLINK;
import static io.cairn.simulator.Timeline.MILLI;
import static io.cairn.simulator.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.simulator.Timeline;
import io.cairn.simulator.sharing.PathClient.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Clients that write behind take turns at random work on one tree, which is held against a model. */
class WriteBehindSimulationTest {
    private final NavigableMap<String, Node> model = new TreeMap<>();

    /** The states that the tree has had since the last one that must be durable. */
    private final List<Map<String, Node>> states = new ArrayList<>();

    private World world;
    private int stepsInBatches;

    /** Odd seeds have one shard. Even ones have three, between which the directories keep moving. */
    static LongStream seeds() {
        return LongStream.iterate(Long.getLong("simulator.start", 1), seed -> seed + 1)
                .limit(Long.getLong("simulator.seeds", 6));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void allSeeOneTreeAndAKilledClientLeavesAPrefixOfItsWork(long seed) {
        world = new World(new Timeline(seed), Sabotage.NONE, Duration.ofMinutes(1), seed % 2 == 0 ? 3 : 1);
        if (world.shards.size() > 1) {
            var _ = new Shuffler(world, () -> ByteString.copyFromUtf8(anyDirectory() + "/"));
        }
        world.onSent = (_, message) -> stepsInBatches +=
                message instanceof MetadataRequest request ? request.getBatch().getStepsCount() : 0;
        PathClient worker = new PathClient(world, "first");
        PathClient other = new PathClient(world, "second");
        for (int turn = 0; turn < 12; turn++) {
            world.mishap = world.time.chance(0.2) ? 0.005 : 0;
            states.clear();
            states.add(new TreeMap<>(model));
            for (int left = world.below(60); left > 0; left--) {
                step(worker);
                disturb(worker);
            }
            if (world.time.chance(0.3)) {
                assertThat(worker.losses).isEmpty();
                world.run(world.time.upTo(130 * MILLI));
                worker.backend.machine.dead = true;
                worker.backend.connections.forEach(Connection::sever);
                world.run(5 * SECOND);
                worker = new PathClient(world, "after" + turn);
                Map<String, Node> left = other.describe("");
                assertThat(states).contains(left);
                model.clear();
                model.putAll(left);
            } else {
                compare(worker, other);
            }
            if (world.time.chance(0.3)) {
                PathClient next = other;
                other = worker;
                worker = next;
            }
            if (world.time.chance(0.7)) {
                // Whoever changes a directory that the other has cached does so by a request. This ends that.
                world.shards.forEach(SimulatedShard::changeLeader);
                world.run(8 * SECOND);
            }
        }
        assertThat(worker.losses).isEmpty();
        assertThat(other.losses).isEmpty();
        assertThat(stepsInBatches).isPositive();
    }

    /** What the worker foresees of its queued changes must be just what the shard makes of them. */
    private void compare(PathClient worker, PathClient other) {
        List<Attributes> foreseen = model.keySet().stream()
                .map(path -> worker.stat(path).toBuilder()
                        .clearVersion()
                        .clearShard()
                        .build())
                .toList();
        List<Attributes> made = model.keySet().stream()
                .map(path ->
                        other.stat(path).toBuilder().clearVersion().clearShard().build())
                .toList();
        assertThat(made).isEqualTo(foreseen);
        assertThat(other.describe("")).isEqualTo(model);
    }

    private void disturb(PathClient worker) {
        switch (world.below(60)) {
            case 0 -> world.anyShard().changeLeader();
            case 1 -> worker.backend.connections.get(world.anyShard().id - 1).sever();
            case 2 -> world.run(world.time.upTo(3 * SECOND));
            case 3 -> {
                worker.finish(worker.tree.syncDirectory(worker.inode("")));
                states.subList(0, states.size() - 1).clear();
            }
            case 4 -> assertThat(worker.describe("")).isEqualTo(model);
            default -> world.run(world.time.upTo(world.time.chance(0.1) ? 50 * MILLI : MILLI));
        }
    }

    private void step(PathClient client) {
        String path = anyPath();
        Node node = model.get(path);
        assertThat(client.stat(path) == null).as(path).isEqualTo(node == null);
        if (node == null) {
            add(client, path);
        } else {
            alter(client, path, node);
        }
        states.add(new TreeMap<>(model));
    }

    private void add(PathClient client, String path) {
        String text = "text " + world.moment();
        switch (world.below(5)) {
            case 0, 1 -> {
                client.makeDirectory(path);
                model.put(path, new Node(DIRECTORY, 0755, ""));
            }
            case 2 -> {
                client.makeSymlink(path, text);
                model.put(path, new Node(SYMLINK, 0777, text));
            }
            default -> {
                model.put(path, new Node(FILE, 0644, ""));
                states.add(new TreeMap<>(model));
                client.create(path, text);
                model.put(path, new Node(FILE, 0644, text));
            }
        }
    }

    private void alter(PathClient client, String path, Node node) {
        int choice = world.below(8);
        if (choice < 3 && below(path).isEmpty()) {
            client.remove(path);
            model.remove(path);
        } else if (choice < 6) {
            rename(client, path, node, world.time.chance(0.5) ? anyPath() : anyName(PathClient.parentOf(path)));
        } else if (choice == 6 && node.type() == FILE) {
            client.append(path, "+");
            model.put(path, new Node(FILE, node.mode(), node.text() + "+"));
        } else if (node.type() != SYMLINK) {
            int mode = world.below(01000);
            client.chmod(path, mode);
            model.put(path, new Node(node.type(), mode, node.text()));
        }
    }

    private void rename(PathClient client, String from, Node node, String to) {
        Node victim = model.get(to);
        if ((to + "/").startsWith(from + "/")
                || (victim != null && (victim.type() == DIRECTORY || node.type() == DIRECTORY))) {
            return;
        }
        client.rename(from, to);
        Map<String, Node> moved = new TreeMap<>(below(from));
        below(from).clear();
        moved.forEach((path, inner) -> model.put(to + path.substring(from.length()), inner));
        model.put(to, model.remove(from));
    }

    private Map<String, Node> below(String directory) {
        return model.subMap(directory + "/", directory + "0");
    }

    private String anyPath() {
        return anyName(anyDirectory());
    }

    private String anyDirectory() {
        List<String> directories = new ArrayList<>(List.of(""));
        model.forEach((path, node) -> {
            if (node.type() == DIRECTORY && directories.size() < 6) {
                directories.add(path);
            }
        });
        return world.time.anyOf(directories);
    }

    private String anyName(String directory) {
        return directory + "/" + (char) ('a' + world.below(4));
    }
}
