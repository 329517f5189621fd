package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Entry;
import io.cairn.protocol.wire.Identity;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random commands, alone and several at once, must have the outcomes on many shards that they have in some order on one,
 * while messages are lost and repeated, leaders die and the layout changes.
 */
class ShardsModelTest {
    private static final int SHARDS = 4;
    private static final List<String> NAMES = List.of("a", "b", "c", "d");
    private static final List<Identity> USERS =
            List.of(TestShard.ROOT, TestShard.ROOT, TestShard.ROOT, TestShard.ALICE);

    /** The facts that do not depend on inode numbers or on clocks. */
    private static final Pattern COMPARED = Pattern.compile(
            "ok|E[A-Z0-9]+|[A-Z_]+|(type|mode|owner|links|size|target|names|modes|values|xattrs|policy)=.*");

    private record Command(Identity user, String text) {
        @Override
        public String toString() {
            return user.getName() + "> " + text;
        }
    }

    private final Twin twin = new Twin();
    private final Map<Identity, TestClient> clients = new HashMap<>();
    private final List<String> paths = new ArrayList<>();
    private final List<String> directories = new ArrayList<>(List.of(""));
    private TestCluster cluster;
    private Random random;

    static LongStream seeds() {
        long first = Long.getLong("seed", 0);
        return LongStream.range(first, first + Long.getLong("seeds", 8));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void manyShardsActAsOne(long seed) {
        cluster = new TestCluster(SHARDS, seed);
        random = new Random(seed);
        cluster.balances = seed % 8 >= 4;
        USERS.forEach(user -> clients.computeIfAbsent(user, _ -> new TestClient(cluster, user)));
        agree(List.of(new Command(TestShard.ROOT, "set-policy / trash_seconds: " + (seed % 4 < 2 ? 0 : 1000))));
        agree(List.of(new Command(TestShard.ROOT, "set / mode: 0777")));
        boolean faulty = seed % 2 == 1;
        Cacher cacher = seed % 3 == 0 ? new Cacher(cluster) : null;
        for (int round = 0; round < Integer.getInteger("rounds", 50); round++) {
            cluster.loss = faulty ? 0.02 : 0;
            cluster.repetition = faulty ? 0.1 : 0;
            cluster.slowness = seed % 4 == 0 ? 0 : 0.2;
            List<Command> commands = anyCommands();
            if (faulty && random.nextInt(6) == 0) {
                cluster.loop.after(random.nextInt(1_500_000), cluster::crashAny);
            }
            agree(commands);
            rearrange();
            if (cacher != null) {
                cache(cacher, round);
            }
        }
        assertThat(cacher == null || cacher.recalled > 0).isTrue();
        cluster.rest();
        assertThat(deepTree(this::askCluster)).isEqualTo(deepTree(this::askTwin));
    }

    private void agree(List<Command> commands) {
        List<CompletableFuture<Answer>> sent = commands.stream()
                .map(command -> send(command, random.nextInt(5) == 0))
                .toList();
        List<List<String>> outcomes = sent.stream()
                .map(cluster::await)
                .map(ShardsModelTest::comparable)
                .toList();
        if (commands.size() == 1) {
            Command command = commands.getFirst();
            assertThat(outcomes.getFirst())
                    .as("%s", command)
                    .isEqualTo(comparable(twin.call(command.user(), command.text())));
        } else {
            findOrder(commands, outcomes);
        }
        Map<String, String> tree = tree(this::askTwin);
        paths.clear();
        paths.addAll(tree.keySet());
        directories.subList(1, directories.size()).clear();
        paths.stream().filter(path -> tree.get(path).startsWith("DIRECTORY")).forEach(directories::add);
    }

    private void findOrder(List<Command> commands, List<List<String>> outcomes) {
        Runnable restore = twin.save();
        boolean deep = commands.stream().anyMatch(command -> command.text().matches("set(xattr|-policy).*"));
        Map<String, String> tree = deep ? deepTree(this::askCluster) : tree(this::askCluster);
        for (List<Integer> order : orders(commands.size())) {
            if (order.stream()
                            .allMatch(i -> comparable(twin.call(
                                            commands.get(i).user(),
                                            commands.get(i).text()))
                                    .equals(outcomes.get(i)))
                    && tree.equals(deep ? deepTree(this::askTwin) : tree(this::askTwin))) {
                return;
            }
            restore.run();
        }
        throw new AssertionError(
                "no order of %s leads from %s to %s with %s".formatted(commands, tree(this::askTwin), tree, outcomes));
    }

    private void rearrange() {
        if (cluster.balances) {
            // It goes on during the next commands.
            String shards = random.nextInt(3) == 0 ? anyShard() + "," + anyShard() + "," + anyShard() : "" + anyShard();
            askCluster("relocate %s/ %s".formatted(any(directories), shards));
            cluster.pass(Duration.ofNanos(random.nextInt(2_000_000)));
            return;
        }
        if (paths.isEmpty() || random.nextInt(2) == 0) {
            return;
        }
        String path = random.nextBoolean() && directories.size() > 1 ? directories.getLast() : any(paths);
        long inode = clients.get(TestShard.ROOT).inodeAt(path);
        if (random.nextInt(3) == 0) {
            Placing.split(cluster, inode, List.of(anyShard(), anyShard(), anyShard()));
        } else {
            Placing.move(cluster, inode, anyShard());
        }
    }

    /** Nothing is granted on what has changed in the last second. */
    private void cache(Cacher cacher, int round) {
        cacher.check();
        if (round % 8 == 0) {
            cluster.pass(Duration.ofMillis(1100));
            directories.forEach(directory -> cacher.look("ls " + directory + "/"));
        }
        cacher.look("lstat " + anyName());
    }

    /** Those that run at once mostly go for the same few names. */
    private List<Command> anyCommands() {
        if (random.nextInt(3) > 0) {
            return List.of(anyCommand(this::anyPath, this::anyName));
        }
        List<String> few = List.of(anyPath(), anyPath(), anyName());
        Supplier<String> name = () -> random.nextInt(4) == 0 ? any(few) + "/" + any(NAMES) : any(few);
        return Stream.generate(() -> anyCommand(() -> any(few), name))
                .limit(2 + random.nextInt(2))
                .toList();
    }

    private String anyPath() {
        return paths.isEmpty() || random.nextInt(8) == 0 ? anyName() : any(paths);
    }

    private Command anyCommand(Supplier<String> existing, Supplier<String> fresh) {
        String old = existing.get();
        String text = switch (random.nextInt(24)) {
            case 0, 1, 2 -> "mkdir %s mode: 0777".formatted(fresh.get());
            case 3 -> "mkdir-p %s/%s".formatted(fresh.get(), any(NAMES));
            case 4, 5 -> any(List.of("create ", "create ", "touch ", "replace ")) + fresh.get();
            case 6 -> "symlink %s %s".formatted(fresh.get(), random.nextBoolean() ? old : "../" + any(NAMES));
            case 7, 8 -> "link %s %s".formatted(old, fresh.get());
            case 9, 10, 11, 12 -> "%s %s %s".formatted(any(List.of("mv", "mv", "mv-n")), old, fresh.get());
            case 13 -> "exchange %s %s".formatted(old, existing.get());
            case 14, 15, 16 -> any(List.of("remove ", "remove ", "rmdir ", "unlink ")) + old;
            case 17 -> "set %s mode: %s".formatted(old, any(List.of("0700", "0755", "0777", "01777")));
            case 18 -> "setxattr %s 'user.k' %s".formatted(old, any(List.of("value: 'v'", "value: 'w'", "")));
            case 19 ->
                any(List.of("getxattr %s user.k", "policy %s", "read %s", "truncate %s 7"))
                        .formatted(old);
            case 20 -> "set-policy %s object_size: %d".formatted(old, 65536 << random.nextInt(3));
            case 21 -> "ls " + old;
            default -> any(List.of("stat %s", "lstat %s", "stat %s/..")).formatted(old);
        };
        return new Command(any(USERS), text);
    }

    private String anyName() {
        return (random.nextInt(8) == 0 && !paths.isEmpty() ? any(paths) : any(directories)) + "/" + any(NAMES);
    }

    private int anyShard() {
        return 1 + random.nextInt(SHARDS);
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private CompletableFuture<Answer> send(Command command, boolean decideHere) {
        return clients.get(command.user())
                .send(
                        anyShard(),
                        Commands.parse(command.text()).setDecideHere(decideHere).build());
    }

    private Answer askCluster(String command) {
        return cluster.await(send(new Command(TestShard.ROOT, command), false));
    }

    private Answer askTwin(String command) {
        return twin.call(TestShard.ROOT, command);
    }

    /** With what a listing does not show. */
    private static Map<String, String> deepTree(Function<String, Answer> ask) {
        Map<String, String> tree = tree(ask);
        tree.replaceAll((path, shown) ->
                shown + " " + ask.apply("policy " + path).getReply().getPolicy().getObjectSize() + " "
                        + ask.apply("getxattr " + path + " user.k").getReply().getValuesList().stream()
                                .map(ByteString::toStringUtf8)
                                .toList());
        return tree;
    }

    /** By path: what is there, and the first path of the same inode. */
    private static Map<String, String> tree(Function<String, Answer> ask) {
        Map<String, String> tree = new LinkedHashMap<>();
        Map<Long, String> firstPaths = new HashMap<>();
        for (Queue<String> open = new ArrayDeque<>(List.of("")); !open.isEmpty(); ) {
            String directory = open.remove();
            Answer listing = ask.apply("ls " + directory + "/");
            assertThat(listing.hasReply())
                    .as("listing %s: %s", directory, listing)
                    .isTrue();
            for (Entry entry : listing.getReply().getPage().getEntriesList()) {
                String path = directory + "/" + entry.getName().toStringUtf8();
                Attributes inode = entry.getAttributes();
                firstPaths.putIfAbsent(inode.getInode(), path);
                tree.put(
                        path,
                        "%s %o %d %d %d %b %s %s"
                                .formatted(
                                        inode.getType(),
                                        inode.getMode(),
                                        inode.getUid(),
                                        inode.getLinks(),
                                        inode.getSize(),
                                        inode.getHasXattrs(),
                                        inode.getTarget().toStringUtf8(),
                                        firstPaths.get(inode.getInode())));
                if (inode.getType() == Attributes.Type.DIRECTORY) {
                    open.add(path);
                }
            }
        }
        return tree;
    }

    private static List<String> comparable(Answer answer) {
        return Facts.of(answer).stream().filter(COMPARED.asMatchPredicate()).toList();
    }

    private static List<List<Integer>> orders(int count) {
        List<List<Integer>> orders = new ArrayList<>();
        for (List<Integer> shorter : count == 1 ? List.of(List.<Integer>of()) : orders(count - 1)) {
            for (int at = count - 1; at >= 0; at--) {
                List<Integer> order = new ArrayList<>(shorter);
                order.add(at, count - 1);
                orders.add(order);
            }
        }
        return orders;
    }
}
