package io.cairn.metadata;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Snapshots that overlap, of a tree in which several clients keep renaming files and trees from shard to shard. */
class SnapshotAmidRenamesTest {
    private static final List<String> DIRECTORIES = List.of("/t/a", "/t/a/b", "/t/c", "/t/s");
    private static final int ITEMS = 6;

    private TestCluster cluster;
    private TestClient client;
    private boolean over;

    static LongStream seeds() {
        long first = Long.getLong("seed", 0);
        return LongStream.range(first, first + Long.getLong("seeds", 2));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eachCopyHasEveryFileOnceAndCountsThem(long seed) {
        begin(seed);
        List<CompletableFuture<?>> renaming = new ArrayList<>();
        IntStream.range(0, ITEMS).forEach(item -> renaming.add(keepRenaming("/i" + item, DIRECTORIES.getFirst())));
        List<String> copies = new ArrayList<>(List.of("/t"));
        for (int round = 0; round < 4; round++) {
            cluster.pass(Duration.ofMillis(cluster.random.nextInt(100)));
            if (cluster.random.nextBoolean()) {
                cluster.loop.after(cluster.random.nextInt(100_000_000), cluster::crashAny);
            }
            CompletableFuture<Answer> ofCopy = send("snapshot %s /s/second%d".formatted(copies.getLast(), round));
            cluster.await(send("snapshot /t /b/first" + round));
            cluster.await(ofCopy);
            copies.addAll(List.of("/s/second" + round, "/b/first" + round));
        }
        over = true;
        renaming.forEach(cluster::await);

        for (String copy : copies) {
            assertThat(filesIn(copy))
                    .as(copy)
                    .containsExactlyInAnyOrderElementsOf(IntStream.range(0, ITEMS)
                            .mapToObj(item -> "i" + item)
                            .toList());
            assertThat(client.ask("du " + copy).getTotals().getFiles()).as(copy).isEqualTo(ITEMS);
        }
        Recount.rest(cluster);
    }

    /** Every other item is a tree, whose file lies two borders further down. */
    private void begin(long seed) {
        ClusterScenario scenario = SpreadSnapshotsTest.tree(seed);
        cluster = scenario.cluster;
        client = scenario.client("root");
        for (int item = 0; item < ITEMS; item++) {
            scenario.run(
                    item % 2 == 0 ? "create /t/a/i" + item : """
                    mkdir /t/a/i%1$d
                    place /t/a/i%1$d %2$d
                    mkdir /t/a/i%1$d/d
                    place /t/a/i%1$d/d %3$d
                    create /t/a/i%1$d/d/i%1$d
                    """.formatted(item, 1 + item % 3, 1 + (item + 1) % 3));
        }
        cluster.slowness = 0.1;
        cluster.loss = seed % 2 == 0 ? 0 : 0.002;
        cluster.repetition = seed % 2 == 0 ? 0 : 0.05;
    }

    private CompletableFuture<?> keepRenaming(String name, String from) {
        String to = DIRECTORIES.get(cluster.random.nextInt(DIRECTORIES.size()));
        return over
                ? completedFuture(null)
                : send("mv %s %s".formatted(from + name, to + name)).thenCompose(_ -> keepRenaming(name, to));
    }

    private CompletableFuture<Answer> send(String command) {
        return client.send(1, Commands.parse(command).build()).thenApply(answer -> {
            assertThat(answer.getFailure().getMessage()).as(command).isEmpty();
            return answer;
        });
    }

    private List<String> filesIn(String directory) {
        List<String> files = new ArrayList<>();
        for (Entry entry : client.ask("ls " + directory).getPage().getEntriesList()) {
            String name = entry.getName().toStringUtf8();
            boolean isDirectory = entry.getAttributes().getType() == Attributes.Type.DIRECTORY;
            files.addAll(isDirectory ? filesIn(directory + "/" + name) : List.of(name));
        }
        return files;
    }
}
