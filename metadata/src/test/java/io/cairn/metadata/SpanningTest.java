package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.MetadataRequest;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Changes whose rows are in several shards. */
class SpanningTest {
    @Test
    void namesMoveAndMultiplyWhileTheirInodesStay() {
        ClusterScenario.spread("""
                create /a/f
                create /c/victim
                mv /a/f /b/f
                @2 stat /b/f             => inode=$/a/f shard=1
                link /b/f /c/g           => links=2
                mv-n /b/f /c/victim      => EEXIST
                mv /b/f /c/victim
                ls /c                    => names=g,victim
                unlink /c/victim
                stat /c/g                => inode=$/a/f links=1
                mkdir /b/d
                create /b/d/x
                exchange /b/d /c/g
                stat /c/g/x/             => ENOTDIR
                stat /c/g/..             => inode=$/c links=3
                stat /b                  => links=2
                mv /c /c/g/in            => EINVAL
                rmdir /c/g               => ENOTEMPTY
                unlink /c/g/x
                rmdir /c/g
                rmdir /c
                stat /                   => links=5
                """).rest();
    }

    @Test
    void aChangeAboveASubtreeBindsItAtOnce() {
        ClusterScenario.spread("""
                mkdir /a/in mode: 0777
                place /a/in 2
                alice> @2 create /a/in/f
                set /a mode: 0700
                alice> @2 stat /a/in/f        => EACCES
                alice> @2 stat $/a/in/f:      => EACCES
                set-policy /a object_size: 65536
                @2 create /a/in/g             => layout=65536/0x0
                mv /a /c/a
                @2 stat /a/in/f               => ENOENT
                @2 stat /c/a/in/f             => via=
                setxattr /c/a 'user.k' value: 'v'
                @2! getxattr /c/a user.k      => values=v via=1!
                """).rest();
    }

    @Test
    void aSubtreeCredentialIsConfinedInEveryShard() {
        ClusterScenario scenario = ClusterScenario.spread("""
                mkdir /b/home mode: 0777
                place /b/home 3
                mkdir /b/home/in mode: 0777
                place /b/home/in 1
                create /b/secret mode: 0666
                """);
        scenario.with(TestShard.ALICE.toBuilder()
                        .setName("guest")
                        .setSubtree(ByteString.copyFromUtf8("/b/home"))
                        .setSubtreeInode(scenario.inodeAt("/b/home"))
                        .build())
                .run("""
                guest> create /b/home/in/f
                guest> mv /b/home/in/f /b/home/f
                guest> read /b/secret            => EACCES
                guest> read $/b/secret:          => EACCES
                guest> mv /b/home/f /a/f         => EACCES
                guest> ls /b                     => EACCES
                create /c/stubbed
                mv /c/stubbed /b/stubbed
                guest> @2 read /b/stubbed        => EACCES via=
                guest> @2 read /b/absent         => EACCES via=
                mv /b/home/f /c/f
                guest> stat $/c/f:               => EACCES
                """)
                .rest();
    }

    @Test
    void cachesAreRecalledInTheShardThatGrantedThem() {
        ClusterScenario.spread("""
                create /b/f mode: 0666
                mv /b/f /a/f
                alice> lease
                wait 2
                alice> @2 cache stat $/a/f:   => cache=$/a/f
                alice> @3 cache stat $/c:     => cache=$/c
                alice> cache stat /a/f        => cache= shard=2
                alice> cache stat /s          => cache=
                bob> start mv /a/f /c/f
                then                          => waits
                alice> @2 heard               => recalls=$/a/f:READ
                alice> @2 release $/a/f READ
                then                          => waits
                stat /a/f
                alice> @3 heard               => recalls=$/c:READ
                alice> @3 release $/c READ
                then                          => ok
                """).rest();
    }

    @Test
    void aPeekRecallsABuffer() {
        ClusterScenario.spread("""
                create /b/f mode: 0666
                link /b/f /a/f
                alice> lease
                wait 1
                alice> acquire $/a/f BUFFER   => claim=BUFFER
                bob> start ls /a
                then                          => waits
                alice> @2 heard               => recalls=$/a/f:WRITE
                alice> commit_writes { inode: $/a/f size: 9 keep: CLAIM_WRITE }
                then                          => names=f
                stat /a/f                     => size=9
                """).rest();
    }

    @Test
    void aNewPolicyRecallsTheDirectoriesThatOtherShardsLetClientsBuffer() {
        ClusterScenario.spread("""
                alice> lease
                wait 2
                alice> mkdir /b/d want_buffer: true  => buffers=67108864/0x0
                start set-policy / object_size: 65536
                then                                 => waits
                alice> create /b/d/planned           => layout=67108864/0x0
                alice> @2 surrender $/b/d
                wait 1
                then                                 => ok
                alice> create /b/d/later             => layout=65536/0x0
                """).rest();
    }

    @Test
    void anotherShardsPathThroughAnOwnedDirectoryRecallsIt() {
        ClusterScenario.spread("""
                mkdir /a/in
                place /a/in 2
                bob> @2 stat /a/in/f                => ENOENT
                lease
                wait 2
                own_directories { directory: $/a }  => claim=BUFFER
                bob> @2 start stat /a/in/f
                then                                => waits
                heard                               => recalls=$/a:NONE
                set /a mode: 0700
                surrender $/a
                then                                => EACCES
                """).rest();
    }

    @Test
    void aBatchPassesAnOwnedDirectoryWhoseReturnMayWaitForIt() {
        ClusterScenario.spread("""
                mkdir /a/in
                place /a/in 2
                create /a/in/f
                lease
                wait 2
                @2 own_directories { directory: $/a/in }  => claim=BUFFER
                own_directories { directory: $/a }        => claim=BUFFER
                @2 start batch unlink $/a/in:f
                then                                      => ok
                @2 surrender $/a/in
                bob> @2 start stat /a/in/f
                then                                      => waits
                surrender $/a
                then                                      => ENOENT
                """).rest();
    }

    @Test
    void anOpenFileOutlivesANameThatAnotherShardRemoves() {
        ClusterScenario.spread("""
                set-policy / trash_seconds: 0
                create /b/f mode: 0666
                mv /b/f /a/f
                place /a/f 3
                alice> lease
                wait 1
                alice> share read /a/f        => read=$/a/f
                unlink /a/f
                wait 3
                stat $/a/f:                   => links=0
                node> @2 find_retired { contents: $/a/f } => retired= unknown=
                alice> @3 release $/a/f NONE
                wait 3
                stat $/a/f:                   => ESTALE
                node> @2 find_retired { contents: $/a/f } => retired=$/a/f
                """).rest();
    }

    @Test
    void aShardThatIsCutOffHoldsUpOnlyWhatNeedsIt() {
        ClusterScenario.spread("""
                create /a/f
                create /b/g
                @2 cut
                start mv /a/f /b/f
                then                => waits
                create /a/h
                mv /a/h /c/h
                @2 create /b/i
                @2 mend
                wait 3
                then                => ok
                ls /b               => names=f,g,i
                """).rest();
    }

    @Test
    void aCrashOfAnyShardAtAnyStepLeavesARenameDoneOnceAndPausesItBriefly() {
        for (int victim = 1; victim <= 3; victim++) {
            boolean interrupted = true;
            for (int steps = 0; interrupted; steps++) {
                interrupted = renameWithCrash(victim, steps);
            }
        }
    }

    @Test
    void ofTwoRenamesThatWouldMakeACycleOneIsRefused() {
        for (int seed = 0; seed < 30; seed++) {
            ClusterScenario scenario = ClusterScenario.spread(seed).run("""
                    mkdir-p /b/x/in
                    mkdir-p /c/y/in
                    """);
            TestCluster cluster = scenario.cluster;
            cluster.loss = seed % 3 == 0 ? 0.05 : 0;
            MetadataRequest there = rename(scenario, "/b", "x", "/c/y/in");
            MetadataRequest back = rename(scenario, "/c", "y", "/b/x/in");
            var first = scenario.client("root").send(2, there);
            var second = scenario.client("node").send(3, back);
            assertThat(Stream.of(first, second)
                            .map(cluster::await)
                            .map(answer -> Facts.of(answer).getFirst()))
                    .as("seed %d", seed)
                    .containsExactlyInAnyOrder("ok", "EINVAL");
            scenario.rest();
        }
    }

    @Test
    void aListingIsNotStarvedByRenames() {
        ClusterScenario scenario = ClusterScenario.spread(0);
        TestClient client = scenario.client("root");
        IntStream.range(0, 64).forEach(i -> scenario.run("create /s/f%d_0".formatted(i)));
        CompletableFuture<Answer> listing = new CompletableFuture<>();
        IntStream.range(0, 64).forEach(i -> renameUntil(listing, client, "/s/f" + i + "_", 0));
        scenario.run("wait 0.05");
        var _ = scenario.client("bob").send(1, Commands.parse("ls /s").build()).thenAccept(listing::complete);
        long start = scenario.cluster.loop.now();
        assertThat(scenario.cluster.await(listing).getReply().getPage().getEntriesCount())
                .isPositive();
        assertThat(Duration.ofNanos(scenario.cluster.loop.now() - start)).isLessThan(Duration.ofSeconds(5));
        scenario.rest();
    }

    private static void renameUntil(CompletableFuture<?> end, TestClient client, String prefix, int round) {
        if (!end.isDone()) {
            var _ = client.send(
                            1,
                            Commands.parse("mv %s%d %s%d".formatted(prefix, round, prefix, round + 1))
                                    .build())
                    .thenRun(() -> renameUntil(end, client, prefix, round + 1));
        }
    }

    /** By inode numbers, so that neither rename takes the other's path away. */
    private static MetadataRequest rename(ClusterScenario scenario, String from, String name, String to) {
        return Commands.parse("mv %d:%s %d:%s".formatted(scenario.inodeAt(from), name, scenario.inodeAt(to), name))
                .build();
    }

    /** Returns whether anything was still under way at the crash. */
    private static boolean renameWithCrash(int victim, int steps) {
        ClusterScenario scenario = ClusterScenario.spread(victim).run("""
                mkdir /c/d
                create /c/d/f
                mv /c/d /a/d
                mkdir /b/old
                """);
        TestCluster cluster = scenario.cluster;
        cluster.pass(Duration.ofMillis(10));
        var answer =
                scenario.client("root").send(1, Commands.parse("mv /a/d /b/old").build());
        boolean interrupted = true;
        for (int i = 0; i < steps && interrupted; i++) {
            interrupted = cluster.step();
        }
        long crashedAt = cluster.loop.now();
        cluster.crash(victim, steps % 2 == 0, Duration.ofSeconds(2));
        assertThat(Facts.of(cluster.await(answer)))
                .as("shard %d at step %d", victim, steps)
                .contains("ok");
        scenario.run("""
                ls /a       => names=
                ls /b/old   => names=f
                """);
        assertThat(Duration.ofNanos(cluster.loop.now() - crashedAt)).isLessThan(Duration.ofSeconds(5));
        scenario.rest();
        return interrupted;
    }
}
