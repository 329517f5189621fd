package io.cairn.metadata;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.state.Tables;
import io.cairn.protocol.token.Tokens;
import io.cairn.protocol.wire.Permit;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SpreadSnapshotsTest {
    private static final List<String> DIRECTORIES = List.of("/t/a", "/t/a/b", "/t/c", "/t/s");

    /** With {@code /t}, whose way down crosses all three shards, and has a split directory. */
    static ClusterScenario tree(long seed) {
        return ClusterScenario.spread(seed).run("""
                mkdir /t mode: 0777
                mkdir /t/a mode: 0777
                place /t/a 2
                mkdir /t/a/b mode: 0777
                place /t/a/b 3
                mkdir /t/c mode: 0777
                mkdir /t/s mode: 0777
                split /t/s 2,3
                """);
    }

    static LongStream seeds() {
        long first = Long.getLong("seed", 0);
        return LongStream.range(first, first + Long.getLong("seeds", 2));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aSnapshotUnderAWriterIsOneInstantInAllShards(long seed) {
        ClusterScenario scenario = tree(seed);
        TestCluster cluster = scenario.cluster;
        TestClient root = scenario.client("root");
        cluster.loss = seed % 2 == 0 ? 0 : 0.01;
        cluster.repetition = seed % 2 == 0 ? 0 : 0.05;
        cluster.slowness = seed % 2 == 0 ? 0 : 0.1;
        cluster.slowness = seed % 2 == 0 ? 0 : 0.1;
        AtomicInteger created = new AtomicInteger();

        for (int round = 0; round < 6; round++) {

            if (round >= 3) {
                cluster.pass(Duration.ofSeconds(2));
                DIRECTORIES.forEach(directory -> Scattering.scatter(cluster, root, directory));
            }
            CompletableFuture<?> writing = createInTurn(scenario.client("alice"), created, 40 * (round + 1));
            cluster.pass(Duration.ofNanos(cluster.random.nextInt(5_000_000)));
            if (round % 2 == 1) {
                cluster.loop.after(cluster.random.nextInt(8_000_000), cluster::crashAny);
            }
            String copy = List.of("/b/", "/s/", "/t/a/b/").get(round % 3) + "copy" + round;
            int before = created.get();
            root.ask("snapshot /t " + copy);
            int after = created.get();
            cluster.await(writing);

            List<Integer> files = filesIn(root, copy);
            assertThat(files).isEqualTo(IntStream.range(0, files.size()).boxed().toList());
            assertThat(files.size()).isBetween(before, after + 1);
        }
        Recount.rest(cluster);
    }

    @Test
    void writersInOtherShardsCommitFirstAndLoseTheirTokens() {
        ClusterScenario scenario = tree(0).run("""
                alice> lease
                alice> create /t/a/b/f
                """);
        TestShard third = scenario.cluster.shard(3);
        third.tokens.advance(1, true);
        Permit permit = Tokens.permitOf(scenario.client("alice")
                .ask("acquire %d WRITE".formatted(scenario.inodeAt("/t/a/b/f")))
                .getToken());
        assertThat(third.tokens.isCurrent(permit, true)).isTrue();
        scenario.run("""
                start snapshot /t /a/copy
                then                => waits
                alice> commit_writes { inode: $/t/a/b/f size: 7 keep: CLAIM_NONE written [0,1) }
                then                => ok
                read /a/copy/a/b/f  => size=7 shared=[0,1)
                du /a/copy          => usage=7/1/5
                """);
        assertThat(third.tokens.isCurrent(permit, true)).isFalse();
        Recount.rest(scenario.cluster);
    }

    @Test
    void aCopyIsLaidOutAsItsSourceAndFilledWithFewMessages() {
        ClusterScenario scenario = tree(0);
        TestClient root = scenario.client("root");
        IntStream.range(0, 600).forEach(i -> root.ask("create %s/f%d".formatted(i % 2 == 0 ? "/t/a/b" : "/t/s", i)));
        int calls = scenario.cluster.peerCalls;

        scenario.run("snapshot /t /a/copy").run("wait 3");

        assertThat(scenario.cluster.rows(Tables.FILL_QUEUE) + scenario.cluster.rows(Tables.WATCHED))
                .isZero();
        assertThat(scenario.cluster.peerCalls - calls).isLessThan(100);
        assertThat(scenario.cluster.homeOf(scenario.inodeAt("/a/copy/a/b/f0"))).isEqualTo(3);
        assertThat(filesIn(root, "/a/copy")).hasSize(600);
    }

    @Test
    void theCountsOfFilesThatHaveMovedAreLockedInBatches() {
        ClusterScenario scenario = ClusterScenario.spread(0);
        TestClient root = scenario.client("root");
        for (int i = 0; i < 600; i++) {
            long file = root.ask("create /a/f%d want_buffer: true".formatted(i))
                    .getAttributes()
                    .getInode();
            root.ask("commit_writes { inode: %d size: 1 keep: CLAIM_NONE written { end: 1 } }".formatted(file));
        }
        scenario.run("move_directory { path: '/a' shards: 2 }").run("wait 3");
        assertThat(scenario.cluster.homeOf(scenario.inodeAt("/a/f599"))).isEqualTo(2);
        int calls = scenario.cluster.peerCalls;

        scenario.run("snapshot /a /b/copy").run("wait 3");

        assertThat(scenario.cluster.rows(Tables.FILL_QUEUE)).isZero();
        assertThat(scenario.cluster.peerCalls - calls).isLessThan(100);
        Recount.rest(scenario.cluster);
    }

    @Test
    void aFileGetsAllItsNamesInAllShardsBeforeItIsSeen() {
        ClusterScenario scenario = tree(0).run("create /t/a/f").run("link /t/a/f /c/outside");
        IntStream.range(0, 60).forEach(i -> scenario.run("link /t/a/f %s/l%d".formatted(DIRECTORIES.get(i % 4), i)));

        scenario.run("""
                snapshot /t /a/copy
                stat /a/copy/c/l2 => links=61
                unlink /t/a/f
                stat /a/copy/a/f  => links=61 inode=$/a/copy/c/l2
                """);
        Recount.rest(scenario.cluster);
    }

    @Test
    void aCutThatLacksAShardHoldsUpNoWriterElsewhere() {
        tree(0).run("""
                create /t/a/e
                wait 2
                @3 cut
                start snapshot /t /a/copy
                then              => waits
                create /t/a/f
                create /t/c/f
                then              => waits
                @3 mend
                wait 3
                then              => ok
                ls /a/copy/a      => names=b,e,f
                """).rest();
    }

    @Test
    void twoSnapshotsIntoEachOthersTreesBothReturn() {
        tree(0).run("""
                start snapshot /b /c/ofB
                start snapshot /c /b/ofC
                wait 8
                then => ok
                then => ok
                """).rest();
    }

    private static CompletableFuture<Integer> createInTurn(TestClient client, AtomicInteger created, int limit) {
        int next = created.get();
        String command = "create %s/f%d".formatted(DIRECTORIES.get(next % DIRECTORIES.size()), next);
        return next == limit
                ? completedFuture(next)
                : client.send(1, Commands.parse(command).build()).thenCompose(answer -> {
                    assertThat(answer.hasReply())
                            .as("%s: %s", command, answer.getFailure())
                            .isTrue();
                    created.incrementAndGet();
                    return createInTurn(client, created, limit);
                });
    }

    private static List<Integer> filesIn(TestClient client, String copy) {
        return DIRECTORIES.stream()
                .flatMap(directory ->
                        client
                                .ask("ls " + copy + directory.substring("/t".length()))
                                .getPage()
                                .getEntriesList()
                                .stream())
                .map(entry -> entry.getName().toStringUtf8())
                .filter(name -> name.startsWith("f"))
                .map(name -> Integer.valueOf(name.substring(1)))
                .sorted()
                .toList();
    }
}
