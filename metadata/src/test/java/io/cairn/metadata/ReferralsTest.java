package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.layout.NameHash;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Page;
import io.cairn.protocol.wire.RequestId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReferralsTest {
    @Test
    void aRequestReachesItsShardInOneHopAndLearnsTheBorder() {
        ClusterScenario.spread("""
                mkdir-p /b/x/y         => via=2 hint=$/b:2
                @3 create /b/x/y/f     => via=2 hint=$/b:2
                @2 stat /b/x/y/f       => via= calls=0
                @2 create /a/f         => via=1 hint=1:0
                @2 stat ../b/./x/../x  => type=DIRECTORY via=
                ls /b/x                => names=y via=2
                ls /b                  => names=x via=2! hint=$/b:2
                stat /b                => links=3 shard=2 via=
                @2 stat /b             => links=3 shard=0 via= calls=0
                @3! create /b/g        => via= advice=$/b:2
                stat /b/g              => via=2 shard=3
                """).rest();
    }

    @Test
    void aPathMayCrossBordersBothWays() {
        ClusterScenario.spread("""
                mkdir /b/home
                place /b/home 1
                symlink /c/link ../b/home
                @2 create /c/link/f        => via=1 hint=$/b/home:7
                @3 stat /b/home/../../c    => inode=$/c
                symlink /a/far /c/link/f
                read /a/far                => inode=$/b/home/f
                symlink /b/loop /c/loop
                symlink /c/loop /b/loop
                stat /b/loop               => ELOOP
                stat /b/none/f             => ENOENT
                stat /b/home/f/g           => ENOTDIR
                find_path { inode: $/b/home/f }    => path=/b/home/f
                @3 find_path { inode: $/b/home/f } => path=/b/home/f
                """).rest();
    }

    @Test
    void whatNeedsItsInodeGoesToItsShardByWayOfItsBirth() {
        ClusterScenario.spread("""
                create /b/f
                mv /b/f /a/f
                write /a/f                      => via=2! inode=$/a/f
                lookup $/a f                    => inode=$/a/f shard=2 content=0
                place /a/f 3
                acquire $/a/f WRITE             => via=2!,3! claim=WRITE
                lock $/a/f EXCLUSIVE            => via=2!,3!
                alice> test-lock $/a/f SHARED   => via=2!,3! lock=0-0
                set /a/f mode: 0600             => via=3! mode=600
                touch /a/f                      => via=3! mode=600
                stat 99999999999999999:         => ELSEWHERE
                stat 99999999999999999:f        => ELSEWHERE
                @2 stat 999999:                 => ESTALE
                """).rest();
    }

    @Test
    void reservedContentBecomesAFileAtItsOwnShardWhereverItsNameIs() {
        ClusterScenario.spread("""
                @3 reserve_content { pool: 1 count: 2 }
                create /b/f content { id: $c0 layout { pool: 1 object_size: 65536 } size: 5 } => via=3! size=5 advice=$/b:2
                stat /b/f                                       => inode=$c0 shard=3
                create /b/f content { id: $c1 layout { pool: 1 object_size: 65536 } }         => EEXIST
                replace /b/f content { id: $c1 layout { pool: 1 object_size: 65536 } }        => inode=$c1
                """).rest();
    }

    @Test
    void aReferralIsKeptSoThatALateCopyOfItsRequestCannotRun() {
        ClusterScenario scenario = ClusterScenario.spread(0);
        MetadataRequest create = Commands.parse("create /b/f")
                .setId(RequestId.newBuilder()
                        .setClient(scenario.client("alice").session(1))
                        .setSequence(7))
                .build();
        for (String change : List.of("place /b 1", "stat /b/f => ENOENT")) {
            CompletableFuture<Answer> answer = new CompletableFuture<>();
            scenario.cluster.send(1, TestShard.ALICE, create, answer::complete);
            assertThat(scenario.cluster.await(answer).getFailure().getReferral().getShard())
                    .isEqualTo(2);
            scenario.run(change);
        }
    }

    @Test
    void aSplitDirectoryIsOneToItsUsers() {
        ClusterScenario scenario = ClusterScenario.spread(0);
        List<String> names = IntStream.range(100, 220).mapToObj(i -> "n" + i).toList();
        names.forEach(name -> scenario.run((name.endsWith("0") ? "mkdir /s/" : "create /s/") + name));
        assertThat(scenario.cluster.shards).allMatch(shard -> shard.rows(Tables.ENTRIES) > 20);

        List<String> listed = new ArrayList<>();
        for (boolean more = true; more; ) {
            Page page = scenario.client("alice")
                    .ask("ls /s limit: 50 after: '%s'".formatted(listed.isEmpty() ? "" : listed.getLast()))
                    .getPage();
            page.getEntriesList().forEach(entry -> listed.add(entry.getName().toStringUtf8()));
            more = page.getMore();
        }
        assertThat(listed).isEqualTo(names);
        scenario.run("""
                stat /s               => links=14
                @2! stat /s           => links=14
                rmdir /s              => ENOTEMPTY
                set /s mtime: 0       => links=14 mtime=0
                mv /s /b/s
                stat /b/s             => links=14 mtime=0
                """);
        names.forEach(name -> scenario.run("remove /b/s/" + name));
        scenario.run("rmdir /b/s").rest();
    }

    @Test
    void creatingInASplitDirectoryTakesNoCallBetweenShards() {
        ClusterScenario scenario = ClusterScenario.spread(0);
        for (int i = 0; i < 40; i++) {
            int owner = 1 + NameHash.sliceOf(ByteString.copyFromUtf8("n" + i)) % 3;
            scenario.run("@%d create /s/n%d => via= %s".formatted(owner, i, i < 20 ? "" : "calls=0"));
            if (owner != 1) {
                scenario.run("stat /s/n%d => via=%d hint=$/s:2*".formatted(i, owner));
            }
        }
    }

    @Test
    void followersAnswerStaleReadsWhileNoShardHasALeader() {
        ClusterScenario scenario = ClusterScenario.spread("""
                create /a/f
                create /b/f
                mv /b/f /a/moved
                alice> @2 create /b/g
                wait 1
                """);
        scenario.cluster.shards.forEach(shard -> shard.group.depose());
        scenario.run("""
                stale stat /a/f            => inode=$/a/f via=
                stale stat /a/none         => ENOENT
                alice> stale read /b/g     => inode=$/b/g via=2
                alice> stale ls /b         => names=g via=2
                @2 stale stat /b/none      => ENOENT
                @2 stale stat /a/f         => inode=$/a/f via=1
                @2 stale stat /            => links=6 via=1
                @3 stale stat $/b/g:       => inode=$/b/g via=2
                stale stat /a/moved        => inode=$/b/f via=2
                """);
        for (String command : List.of("stat /s", "ls /s", "ls /a")) {
            Answer answer = scenario.cluster
                    .shard(1)
                    .call(
                            TestShard.ROOT,
                            Commands.parse(command).setStaleOk(true).build());
            assertThat(Facts.of(answer)).as(command).containsExactly("NOT_LEADER");
        }
    }

    @Test
    void aNewLeaderHasItsCopiesThoughTheShardAboveIsOutOfReach() {
        ClusterScenario.spread("""
                alice> @2 create /b/f
                wait 1
                @1 cut
                @2 crash
                alice> @2 create /b/g   => calls=0
                @1 mend
                set / mode: 0700
                @2 crash
                alice> @2 create /b/h   => EACCES
                """).rest();
    }
}
