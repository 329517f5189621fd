package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Tables;
import io.cairn.protocol.watch.Events;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SubtreeMovesTest {
    private final Whereabouts shards = new Whereabouts(3, 0).run("""
            mkdir /t mode: 0777
            mkdir-p /t/in/deep
            create /t/f mode: 0666
            create /t/in/g
            """);

    @Test
    void aTreeMovesWithAllThatItsInodesHaveAndLeavesNoTraceWhenItReturns() {
        shards.run("""
                symlink /t/in/deep/s ../g
                link /t/f /t/in/same
                link /t/f /outside
                setxattr /t/in 'user.k' value: 'v'
                truncate /t/f 7
                """);
        Map<String, Long> before = shards.tree("");
        for (int target : List.of(2, 3, 1)) {
            shards.run("relocate /t " + target).arrive().run("""
                    getxattr /t/in user.k   => values=v
                    stat /outside           => links=3 size=7
                    stat /t/in/deep/s       => inode=$/t/in/g
                    stat $/t/in/g:
                    """);
            assertThat(shards.homesOf("/t")).containsExactly(target);
            assertThat(shards.stubs()).isEqualTo(target == 1 ? 0 : 1);
            assertThat(shards.tree("")).isEqualTo(before);
            Recount.rest(shards.cluster);
        }
        assertThat(shards.cluster.rows(Tables.SEAMS) + shards.cluster.rows(Tables.FORWARDS))
                .isZero();
    }

    @Test
    void aDirectoryOfSeveralBatchesAndAWideTreeArriveWhole() {
        shards.fill("/t/in", 2100);
        for (int i = 0; i < 12; i++) {
            shards.run("mkdir /t/w" + i).fill("/t/w" + i, 150);
        }
        Map<String, Long> before = shards.tree("");
        shards.run("relocate /t 2").arrive();
        assertThat(shards.homesOf("/t")).containsExactly(2);
        assertThat(List.of(shards.stubs(), shards.splitDirectories())).containsExactly(1L, 0L);
        assertThat(shards.tree("")).isEqualTo(before);
        Recount.rest(shards.cluster);
    }

    @Test
    void aSplitStartsAtTheLatestNameAndComesRoundToAllOthers() {
        shards.fill("/t/in", 2100);
        Map<String, Long> before = shards.tree("");
        List<Integer> order = new ArrayList<>(List.of(1, 2, 3));
        for (String latest : List.of("a", "f0", "f1500", "f999", "z")) {
            Collections.rotate(order, 1);
            boolean isNew = !latest.startsWith("f");
            String path = "/t/in/" + latest;
            shards.run(isNew ? "create %s\nremove %s".formatted(path, path) : "stat " + path);
            shards.run("relocate /t/in %d,%d".formatted(order.get(0), order.get(1)))
                    .arrive();
            assertThat(shards.tree("")).as(latest).isEqualTo(before);
            assertThat(IntStream.range(0, 2100)
                            .map(i -> shards.cluster.homeOf(before.get("/t/in/f" + i)))
                            .distinct())
                    .containsExactlyInAnyOrder(order.get(0), order.get(1));
        }
        Recount.rest(shards.cluster);
    }

    @Test
    void namesThatAreMadeInOrderGoToTheNewShardLongBeforeTheOldOnesHave() {
        shards.fill("/t/in", 3100).run("relocate /t/in 2");
        while (shards.cluster.shard(2).rows(Tables.LOCATORS) == 0) {
            shards.cluster.proceed();
        }
        shards.run("create /t/in/f3100");
        assertThat(shards.homeOf("/t/in/f3100")).isEqualTo(2);
        assertThat(shards.cluster.shard(1).rows(Tables.LOCATORS)).isGreaterThan(1000);
    }

    @Test
    void aSplitDoesNotStartAtANameThatIsTooLong() {
        shards.fill("/t/in", 1100).cluster.pass(Duration.ofSeconds(2));
        String lookup = "lookup $/t/in %s => ENAMETOOLONG".formatted("n".repeat(Transaction.MAX_BYTES));
        shards.run(lookup).run(lookup).run("relocate /t/in 2").cluster.pass(Duration.ofSeconds(2));
        assertThat(shards.homesOf("/t/in")).containsExactly(2);
    }

    @Test
    void requestsThatMissOneCopyShareItsFetch() {
        shards.run("relocate /t/in 2").arrive().run("set /t mode: 0755");
        int before = shards.cluster.peerCalls;
        IntStream.range(0, 50)
                .mapToObj(
                        _ -> shards.root.send(2, Commands.parse("stat /t/in/g").build()))
                .toList()
                .forEach(call ->
                        assertThat(shards.cluster.await(call).hasReply()).isTrue());
        assertThat(shards.cluster.peerCalls - before).isBetween(1, 5);
    }

    @Test
    void whatIsInAnotherShardAlreadyStaysThere() {
        shards.run("relocate /t/in 3").arrive().run("relocate /t 2").arrive();
        assertThat(List.of(shards.homeOf("/t/f"), shards.homeOf("/t/in/g"))).containsExactly(2, 3);
        Recount.rest(shards.cluster);
    }

    @Test
    void filesInUseStayBehindUntilTheyAreIdle() {
        shards.run("""
                create /t/locked mode: 0666
                create /t/written mode: 0666
                alice> lease
                wait 1
                alice> share read /t/f             => read=$/t/f
                alice> lock $/t/locked EXCLUSIVE
                alice> acquire $/t/written WRITE
                relocate /t 2
                wait 3
                alice> heard                       => recalls=
                alice> commit_writes { inode: $/t/written size: 5 } => via=
                bob> test-lock $/t/locked SHARED   => lock=0-0
                ls /t                              => names=f,in,locked,written
                """);
        assertThat(shards.homesOf("/t/in")).containsExactly(2);
        assertThat(shards.stubs()).isEqualTo(4);
        shards.run("""
                alice> release $/t/f NONE
                alice> lock $/t/locked UNLOCKED
                alice> surrender $/t/written
                wait 2
                stat /t/written => size=5
                """);
        assertThat(shards.homesOf("/t")).containsExactly(2);
        Recount.rest(shards.cluster);
    }

    @Test
    void aCachedDirectoryMovesOnlyOnceItIsReleased() {
        shards.run("""
                alice> lease
                wait 2
                alice> cache stat /t/in   => cache=$/t/in
                alice> cache stat /t/f    => cache=$/t/f
                relocate /t 2
                wait 2
                alice> heard              => recalls=$/t/f:READ,$/t/in:READ
                """);
        assertThat(List.of(shards.homeOf("/t"), shards.homeOf("/t/f"), shards.homeOf("/t/in/g")))
                .containsExactly(2, 1, 1);
        shards.run("""
                alice> release $/t/in NONE
                alice> release $/t/f NONE
                wait 2
                """);
        assertThat(shards.homesOf("/t")).containsExactly(2);
        Recount.rest(shards.cluster);
    }

    @Test
    void aMoveThatIsStuckDoesNotHoldUpAnother() {
        shards.run("mkdir /free").fill("/free", 40);
        for (int i = 0; i < 40; i++) {
            shards.burden("/free/f" + i);
        }
        shards.run("""
                alice> lease
                wait 2
                alice> cache stat /t   => cache=$/t
                relocate /t 2
                relocate /free 2,3
                wait 1.5
                """);
        assertThat(shards.homesOf("/t")).containsExactly(1);
        assertThat(shards.cluster.rows(Tables.MOVE_QUEUE)).isEqualTo(1);
    }

    @Test
    void aNewLeaderMovesNothingThatMayStillBeOpen() {
        shards.run("""
                alice> lease
                wait 1
                alice> share read /t/f
                """);
        Poller poller = shards.scenario.client("alice").pollers.get(1);
        poller.open.add(shards.root.inodeAt("/t/f"));
        poller.freeze();
        shards.run("crash\nrelocate /t 2\nwait 4");
        assertThat(shards.homeOf("/t/f")).isEqualTo(1);
        poller.resume();
        shards.run("wait 2");
        assertThat(List.of(shards.homeOf("/t"), shards.homeOf("/t/f"))).containsExactly(2, 1);
    }

    @Test
    void aLockedDirectoryKeepsItsInodeAndGivesItsNames() {
        shards.run("alice> lock $/t SHARED\nrelocate /t 2").arrive();
        assertThat(List.of(shards.homeOf("/t"), shards.homeOf("/t/f"))).containsExactly(1, 2);
        Recount.rest(shards.cluster);
    }

    @Test
    void aFileThatIsRenamedIntoAnotherShardFollowsItsName() {
        shards.run("relocate /t/in 2").arrive().run("mv /t/f /t/in/f\nwait 2");
        assertThat(shards.homeOf("/t/in/f")).isEqualTo(2);
        Recount.rest(shards.cluster);
    }

    @Test
    void aSplitDirectoryIsSplitAnewMovedAndMerged() {
        shards.fill("/t", 200);
        Map<String, Long> before = shards.tree("");
        for (String layout : List.of("1,2,3", "3,2", "2,1,1", "3")) {
            shards.run("relocate /t " + layout).arrive().run("""
                    create /t/new
                    mkdir /t/sub
                    stat /t         => links=4
                    rmdir /t/sub
                    unlink /t/new
                    rmdir /t        => ENOTEMPTY
                    """);
            assertThat(shards.tree("")).isEqualTo(before);
            assertThat(shards.homeOf("/t/in/g")).isEqualTo(shards.homeOf("/t/in"));
            assertThat(shards.stubs()).isEqualTo(layout.equals("3") ? 1 : 0);
            Recount.rest(shards.cluster);
        }
        assertThat(shards.homesOf("/t")).containsExactly(3);
        assertThat(shards.splitDirectories() + shards.cluster.rows(Tables.DELTAS))
                .isZero();
    }

    @Test
    void aSplitDirectoryMergesOnceItIsQuietAndSmall() {
        shards.run("mkdir /big").fill("/big", 1300).fill("/t", 30);
        shards.run("relocate /t 1,2,3\nrelocate /big 1,2\nwait 50")
                .run("relocate /t/in 2")
                .arrive();
        assertThat(shards.splitDirectories()).isEqualTo(2);
        shards.run("wait 30");
        assertThat(shards.splitDirectories()).isEqualTo(1);
        assertThat(List.of(shards.homeOf("/t/f7"), shards.homeOf("/t/in"))).containsExactly(1, 2);
        assertThat(shards.homesOf("/big")).containsExactly(1, 2);
        Recount.rest(shards.cluster);
    }

    @Test
    void anOrderIsCheckedAndLogged() {
        List<String> events = new ArrayList<>();
        Runnable stop = Events.listen(event -> events.add(event.getMessage()));
        shards.run("""
                alice> relocate /t 2   => EPERM
                relocate /t/f 2        => ENOTDIR
                relocate /none 2       => ENOENT
                relocate /t 4          => EINVAL
                relocate /t 0          => EINVAL
                relocate /t            => EINVAL
                @2 cut
                relocate /t/in 2
                relocate /t/in 2
                relocate /t/in 3       => EBUSY
                wait 3
                create /t/in/meanwhile
                @2 mend
                """).arrive();
        stop.run();
        assertThat(events).containsOnlyOnce("Metadata shard 1 moves /t/in to shard 2: root asked for it");
        assertThat(shards.homesOf("/t/in")).containsExactly(2);
    }
}
