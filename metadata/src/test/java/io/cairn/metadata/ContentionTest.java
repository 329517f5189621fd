package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.MetadataRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Clients fight over the same few names while everything moves, and some messages are slow enough for a directory to go
 * and come back meanwhile. No answer may speak of damage, and the names that are left must be those made less those removed.
 */
class ContentionTest {
    private static final int SHARDS = 3;
    private static final List<String> NAMES = List.of("a", "b", "c");
    private static final Set<String> OUTCOMES = Set.of(
            "ok", "ENOENT", "EEXIST", "ENOTDIR", "EISDIR", "ENOTEMPTY", "EINVAL", "EPERM", "ELOOP", "ESTALE", "EBUSY");

    private final List<Long> directories = new ArrayList<>(List.of(1L));
    private TestCluster cluster;
    private Random random;
    private boolean stopped;
    private int names;

    static LongStream seeds() {
        long first = Long.getLong("seed", 2);
        return LongStream.range(first, first + Long.getLong("seeds", 2));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void namesAreNeitherLostNorDoubled(long seed) {
        Whereabouts shards = new Whereabouts(SHARDS, seed).run("set-policy / trash_seconds: " + seed % 2 * 1000);
        cluster = shards.cluster;
        random = new Random(seed);
        List<TestClient> clients = Stream.generate(() -> new TestClient(cluster, TestShard.ROOT))
                .limit(8)
                .toList();
        boolean crashes = seed % 4 == 3;
        List<Witness> witnesses = seed % 4 == 1 || crashes ? List.of() : witnesses();
        cluster.slowness = 0.03;
        cluster.repetition = seed % 4 == 0 ? 0 : 0.03;
        List<CompletableFuture<Void>> workers = clients.stream().map(this::work).toList();
        for (int moment = 0; moment < 500; moment++) {
            cluster.pass(Duration.ofMillis(3));
            witnesses.forEach(this::attend);
            if (crashes && random.nextInt(100) == 0) {
                cluster.crash(anyShard(), random.nextBoolean(), Duration.ofMillis(random.nextInt(30)));
            }
        }
        stopped = true;
        witnesses.forEach(Witness::leave);
        workers.forEach(cluster::await);
        Recount.rest(cluster);
        assertThat(shards.tree("")).hasSize(names);
    }

    private List<Witness> witnesses() {
        TestClient client = new TestClient(cluster, TestShard.ROOT);
        client.lease();
        cluster.pass(Duration.ofMillis(10));
        return IntStream.rangeClosed(1, SHARDS)
                .mapToObj(shard -> new Witness(cluster, client, shard))
                .toList();
    }

    private void attend(Witness witness) {
        witness.check();
        witness.answerRecalls();
        if (random.nextInt(30) == 0) {
            witness.close();
        }
        witness.look("lstat " + anyName());
    }

    private CompletableFuture<Void> work(TestClient client) {
        CompletableFuture<Void> end = new CompletableFuture<>();
        work(client, end);
        return end;
    }

    private void work(TestClient client, CompletableFuture<Void> end) {
        if (stopped) {
            end.complete(null);
            return;
        }
        String command = anyCommand();
        MetadataRequest request =
                Commands.parse(command).setDecideHere(random.nextInt(3) == 0).build();
        var _ = client.send(anyShard(), request)
                .thenAccept(answer -> {
                    note(command, answer);
                    work(client, end);
                })
                .exceptionally(failure -> {
                    end.completeExceptionally(failure);
                    return null;
                });
    }

    private void note(String command, Answer answer) {
        String outcome = Facts.of(answer).getFirst();
        assertThat(outcome).as("%s: %s", command, answer.getFailure()).isIn(OUTCOMES);
        if (answer.hasReply()) {
            names += command.matches("(mkdir|create|symlink|link) .*") ? 1 : command.startsWith("remove") ? -1 : 0;
            Attributes shown = answer.getReply().getAttributes();
            if (shown.getType() == Attributes.Type.DIRECTORY && !directories.contains(shown.getInode())) {
                directories.add(shown.getInode());
            }
        }
        if (directories.size() > 5) {
            directories.remove(1 + random.nextInt(4));
        }
    }

    private String anyCommand() {
        return switch (random.nextInt(20)) {
            case 0, 1 -> "mkdir " + anyName();
            case 2 -> "create " + anyName();
            case 3 -> "symlink %s %s".formatted(anyName(), any(List.of(".", "..", "a", "/b")));
            case 4 -> "link %s %s".formatted(anyName(), anyName());
            case 5, 6, 7 -> "mv-n %s %s".formatted(anyName(), anyName());
            case 8, 9 -> "exchange %s %s".formatted(anyName(), anyName());
            case 10, 11, 12 -> "remove " + anyName();
            case 13 -> "set %s mode: %s".formatted(anyName(), any(List.of("0755", "0777")));
            case 14 -> "ls " + anyName();
            case 15 -> "stat " + anyName();
            default ->
                "relocate /%s %s"
                        .formatted(
                                random.nextInt(8) == 0 ? "" : anyPath(),
                                random.nextInt(3) == 0 ? anyShard() + "," + anyShard() : anyShard());
        };
    }

    private String anyName() {
        return any(directories) + ":" + anyPath();
    }

    private String anyPath() {
        return any(NAMES) + (random.nextInt(3) == 0 ? "/" + any(NAMES) : "");
    }

    private int anyShard() {
        return 1 + random.nextInt(SHARDS);
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
