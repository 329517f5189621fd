package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Table;
import io.cairn.metadata.SnapshotModel.Node;
import io.cairn.metadata.state.Tables;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.Retired;
import io.cairn.protocol.wire.Totals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Random changes to a tree and to a model, while snapshots are unfinished and leaders die. The test plays storage. */
abstract class SnapshotModelRun {
    private static final int OBJECT = 64 << 10;

    private final SnapshotModel model = new SnapshotModel();
    private final Map<ObjectId, Integer> objects = new HashMap<>();
    Random random;

    /** For a command that must succeed, starting at a shard. */
    abstract MetadataReply ask(int shard, String command);

    abstract int shardCount();

    abstract int rows(Table<?> table);

    abstract void pass(Duration time);

    abstract void loseLeader();

    /** Called after each step, with a source of random paths. */
    abstract void rearrange(Supplier<String> paths);

    /** Waits until nothing is under way. */
    abstract void rest();

    void run(long seed, int steps, boolean wide) {
        random = new Random(seed);
        ask("set-policy / object_size: %d trash_seconds: %d".formatted(OBJECT, seed % 2));

        for (int i = 0; wide && i < 1200; i++) {
            create("/" + (char) ('a' + i % 6) + i);
        }
        for (int step = 0; step < steps; step++) {
            change(wide ? 3700 : 150);
        }
        verify();
        rest();
        List<String> paths = new ArrayList<>(model.all().keySet());
        paths.subList(1, paths.size()).reversed().forEach(this::remove);
        rest();
        assertThat(ask("get_usage { path: '/' }").getTotals())
                .isEqualTo(Totals.newBuilder().setDirectories(1).build());
        purge();
        assertThat(objects).isEmpty();
        assertThat(List.of(
                        Tables.LAYERS,
                        Tables.UNFILLED,
                        Tables.COPIES,
                        Tables.FILLED_NAMES,
                        Tables.FILL_QUEUE,
                        Tables.ALIASES,
                        Tables.FAMILIES,
                        Tables.WATCHED,
                        Tables.CLONED,
                        Tables.INCOMPLETE,
                        Tables.UNNAMED))
                .allSatisfy(table -> assertThat(rows(table)).isZero());
        assertThat(rows(Tables.ENTRIES)).isOne();
    }

    private void change(int mostPaths) {
        SortedMap<String, Node> all = model.all();
        String directory = pick(all, Node::isDirectory);
        String fresh = directory + "/" + (char) ('a' + random.nextInt(6));
        boolean isFree = !all.containsKey(fresh);
        String any = pick(all, _ -> true);
        String file = pick(all, node -> !node.isDirectory());
        switch (random.nextInt(16)) {
            case 0, 1 ->
                when(isFree, () -> {
                    ask("mkdir " + fresh);
                    model.put(fresh, new Node(true));
                });
            case 2 -> when(isFree, () -> create(fresh));
            case 3, 4, 5 -> when(file != null, () -> write(file, random.nextInt(5)));
            case 6 -> when(file != null, () -> truncate(file, random.nextInt(5)));
            case 7 ->
                when(file != null && isFree, () -> {
                    ask("link " + file + " " + fresh);
                    model.put(fresh, all.get(file));
                });
            case 8 ->
                when(isFree && !fresh.startsWith(any + "/"), () -> {
                    ask("mv " + any + " " + fresh);
                    model.put(fresh, model.remove(any));
                });
            case 9 -> when(!any.isEmpty() && all.subMap(any + "/", any + "0").isEmpty(), () -> remove(any));
            case 10, 11 -> {
                String source = random.nextInt(4) == 0 ? any : pick(all, Node::isDirectory);
                when(
                        isFree
                                && all.size()
                                                + all.subMap(source + "/", source + "0")
                                                        .size()
                                        < mostPaths,
                        () -> {
                            ask("snapshot /" + source + " " + fresh);
                            model.put(fresh, all.get(source).copy(new IdentityHashMap<>()));
                        });
            }
            case 12 -> {
                all.get(any).mode = 0711 | random.nextInt(0100);
                ask("set /" + any + " mode: " + all.get(any).mode);
            }
            case 13 -> verify(any, all, ask("stat /" + any).getAttributes());
            case 14 -> when(random.nextInt(3) == 0, () -> pass(Duration.ofMillis(1)));
            default -> when(random.nextInt(3) == 0, this::loseLeaderInTheMiddleOfAStep);
        }
        rearrange(() -> pick(model.all(), _ -> true));
    }

    private void loseLeaderInTheMiddleOfAStep() {
        loseLeader();
        purge();
    }

    private void create(String path) {
        ask("create " + path);
        model.put(path, new Node(false));
    }

    private void remove(String path) {
        ask("remove " + path);
        model.remove(path);
    }

    private void write(String path, long index) {
        long inode = ask("stat " + path).getAttributes().getInode();
        Content content = ask("acquire %d WRITE position: %d".formatted(inode, index * OBJECT))
                .getContent();
        String range = "start: %d end: %d".formatted(index, index + 1);
        if (Generations.sharedAt(content, index) != null) {
            ask("unshare { inode: %d era: %d %s }".formatted(inode, content.getEra(), range));
        }
        int mark = random.nextInt();
        objects.put(Generations.own(content, index), mark);
        model.at(path).marks.put(index, mark);
        ask("commit_writes { inode: %d era: %d size: %d written { %s } keep: CLAIM_NONE }"
                .formatted(inode, content.getEra(), (index + 1) * OBJECT, range));
    }

    private void truncate(String path, long index) {
        MetadataReply begun = ask("truncate " + path + " " + index * OBJECT);
        ask("finish_truncate { inode: %d era: %d }"
                .formatted(begun.getAttributes().getInode(), begun.getContent().getEra()));
        model.at(path).marks.tailMap(index).clear();
    }

    private void purge() {
        IntStream.rangeClosed(1, shardCount()).forEach(this::purge);
    }

    private void purge(int shard) {
        List<Content> purges = ask(shard, "get_chores {}").getChores().getPurgesList();
        for (Content purge : purges) {
            for (Range range : purge.getGrantedList()) {
                LongStream.range(range.getStart(), range.getEnd())
                        .forEach(index -> objects.remove(Generations.own(purge, index)));
            }
            ask(shard, "finish_purge { tickets: %d }".formatted(purge.getTicket()));
        }
        when(!purges.isEmpty(), () -> purge(shard));
    }

    private void verify() {
        purge();
        SortedMap<String, Node> all = model.all();
        IdentityHashMap<Node, Long> inodes = new IdentityHashMap<>();
        all.forEach((path, node) -> {
            Attributes attributes = ask("stat /" + path).getAttributes();
            assertThat(inodes.computeIfAbsent(node, _ -> attributes.getInode())).isEqualTo(attributes.getInode());
            verify(path, all, attributes);
        });
        assertThat(inodes.values()).doesNotHaveDuplicates();
    }

    private void verify(String path, Map<String, Node> all, Attributes attributes) {
        Node node = all.get(path);
        assertThat(attributes.getMode()).as(path).isEqualTo(node.mode);
        if (node.isDirectory()) {
            assertThat(ask("ls /" + path).getPage().getEntriesList().stream()
                            .map(entry -> entry.getName().toStringUtf8())
                            .toList())
                    .as(path)
                    .isEqualTo(List.copyOf(node.children.keySet()));
            return;
        }
        assertThat(attributes.getLinks()).as(path).isEqualTo(Collections.frequency(all.values(), node));
        Content content = ask("read " + path).getContent();
        Map<Long, Integer> marks = new TreeMap<>();
        for (Range range : content.getWrittenList()) {
            LongStream.range(range.getStart(), range.getEnd())
                    .forEach(index -> marks.put(index, objects.get(Generations.shown(content, index))));
        }
        assertThat(marks).as(path).isEqualTo(node.marks);
        for (long index : marks.keySet()) {
            long layer = Generations.shown(content, index).layer();
            assertThat(ask(Births.shardOf(layer), "find_retired { contents: %d }".formatted(layer))
                            .getRetired())
                    .isEqualTo(Retired.getDefaultInstance());
        }
    }

    /** Most often one of the names that the steps use, and not one that makes a directory wide. */
    private String pick(Map<String, Node> all, Predicate<Node> wanted) {
        boolean anyName = random.nextInt(5) == 0;
        List<String> paths = all.keySet().stream()
                .filter(path -> (anyName || path.chars().noneMatch(Character::isDigit)) && wanted.test(all.get(path)))
                .toList();
        return paths.isEmpty() ? null : paths.get(random.nextInt(paths.size()));
    }

    private static void when(boolean condition, Runnable step) {
        if (condition) {
            step.run();
        }
    }

    private MetadataReply ask(String command) {
        return ask(Defaults.ROOT_SHARD, command);
    }
}
