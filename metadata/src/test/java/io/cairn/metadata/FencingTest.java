package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.state.Tables;
import java.util.List;
import org.junit.jupiter.api.Test;

class FencingTest {
    @Test
    void allThatAnEndedSessionClaimedIsAbandonedInSteps() {
        Scenario scenario =
                Scenario.shared("alice> mkdir /d/a want_buffer: true").run("alice> lock $/f SHARED");
        for (int i = 0; i < 100; i++) {
            scenario.run("alice> create /d/a/%d want_buffer: true".formatted(i));
        }

        scenario.run("alice> freeze").run("wait 301");

        assertThat(scenario.shard.rows(Tables.RECOVERIES)).isEqualTo(100);
        assertThat(List.of(Tables.HELD, Tables.LOCKS, Tables.CLAIMED_DIRECTORIES))
                .allMatch(table -> scenario.shard.rows(table) == 0);
    }

    @Test
    void aSilentWriterIsFencedAfterTenSecondsAndItsFileIsCut() {
        Scenario scenario = Scenario.shared("""
                alice> acquire $/f BUFFER
                alice> commit_writes { inode: $/f size: 5 written [0,1) }
                alice> freeze
                stat /f                                     => waits
                wait 9.9
                then                                        => waits
                wait 0.7
                then                                        => size=5
                alice> commit_writes { inode: $/f size: 9 } => FORGOTTEN
                alice> stat /f                              => FORGOTTEN
                wait 1
                bob> cache read /f                          => era=1 cache= read=$/f
                bob> acquire $/f WRITE                      => waits
                node> get_chores {}                         => recoveries=$/f@1:5
                node> finish_recovery { inode: $/f era: 0 }
                bob> finish_recovery { inode: $/f era: 1 }  => EPERM
                then                                        => waits
                node> finish_recovery { inode: $/f era: 1 size: 99 }
                then                                        => size=5 era=1 claim=WRITE
                """);

        assertThat(List.of(Tables.RECOVERIES)).allMatch(table -> scenario.shard.rows(table) == 0);
    }

    @Test
    void aSilentWriterThatNobodyNeedsResumes() {
        Scenario.shared("""
                alice> acquire $/f BUFFER
                alice> lock $/f EXCLUSIVE
                alice> freeze
                wait 60
                alice> lease
                alice> commit_writes { inode: $/f size: 9 } => size=9 claim=BUFFER
                bob> lock $/f SHARED                        => EAGAIN
                """);
    }

    @Test
    void aWriterThatIgnoresARecallKeepsItsClaimUntilItsLeaseHasRunOut() {
        Scenario.shared("""
                alice> acquire $/f BUFFER
                stat /f      => waits
                wait 9.9
                alice> heard => ok
                wait 1.5
                alice> heard => fenced
                then         => waits
                wait 1
                then         => ok
                """);
    }

    @Test
    void aCacherThatIgnoresARecallIsFencedToo() {
        Scenario.shared("""
                alice> cache stat /f
                unlink /f    => waits
                wait 11.4
                alice> heard => fenced
                then         => waits
                wait 1
                then         => ok
                """);
    }

    @Test
    void aRecallThatNobodyPressedDoesNotCountAgainstItsHolder() {
        Scenario.shared("""
                alice> acquire $/f BUFFER
                once stat /f => waits
                wait 30
                then         => WAITING
                stat /f      => waits
                wait 9
                alice> heard => ok
                """);
    }

    @Test
    void aLeaderThatStoodStillFencesNobodyForIt() {
        Scenario.shared("""
                alice> acquire $/f BUFFER
                alice> freeze
                stall 60
                stat /f => waits
                wait 5
                alice> commit_writes { inode: $/f size: 9 keep: CLAIM_NONE }
                then    => size=9
                """);
    }

    @Test
    void syncedWritesAreFoundWhenWriterAndLeaderDieTogether() {
        Scenario.shared("""
                alice> create /d/log want_buffer: true recover_tail: true
                alice> freeze
                crash
                stat /d/log         => waits
                wait 10.8
                node> get_chores {} => recoveries=$/d/log@1:0+
                then                => waits
                crash               => NOT_LEADER
                ls /d               => waits
                node> get_chores {} => recoveries=$/d/log@1:0+
                wait 0.1
                node> finish_recovery { inode: $/d/log era: 1 size: 700 }
                then                => names=log
                read /d/log         => size=700 written=[0,1) mtime=11
                """);
    }

    @Test
    void aFenceThatIsLostWithItsLeaderShowsNothing() {
        Scenario.shared("""
                alice> acquire $/f BUFFER
                alice> freeze
                wait 11
                hold
                stat /f                                     => waits
                crash                                       => NOT_LEADER
                alice> commit_writes { inode: $/f size: 9 } => size=9 era=0
                """);
    }

    @Test
    void aPromiseAboutTheTailLastsUntilTheNextCommitOrTruncate() {
        Scenario scenario = Scenario.shared("""
                alice> create /d/a want_buffer: true recover_tail: true
                alice> create /d/b want_buffer: true recover_tail: true
                alice> create /d/c want_buffer: true
                alice> commit_writes { inode: $/d/a size: 1 }
                alice> truncate /d/b 2
                alice> commit_writes { inode: $/d/c size: 67108864 recover_tail: true } => granted=[0,2)
                alice> close_session { session: $session }
                node> get_chores {}           => recoveries=$/d/a@1:1,$/d/b@1:2,$/d/c@1:67108864+
                node> get_chores { limit: 2 }
                node> get_chores { limit: 2 } => recoveries=$/d/c@1:67108864+
                """);

        assertThat(List.of(Tables.HELD)).allMatch(table -> scenario.shard.rows(table) == 0);
    }

    @Test
    void theOtherAppendersCommitAndLeaveBeforeTheEraIsRaised() {
        Scenario.shared("""
                alice> acquire $/f APPEND
                bob> acquire $/f APPEND
                alice> surrender $/f tainted: true
                node> get_chores {}                                          => recoveries=
                bob> heard                                                   => recalls=$/f:NONE
                bob> commit_writes { inode: $/f size: 30 want_buffer: true } => era=0 claim=APPEND
                bob> surrender $/f
                alice> cache insist /f                                       => waits
                alice> acquire $/f APPEND                                    => waits
                node> get_chores {}                                          => recoveries=$/f@1:30
                node> finish_recovery { inode: $/f era: 1 }
                then                                                         => cache=$/f
                then                                                         => claim=APPEND
                """);
    }

    @Test
    void anUnfinishedTruncateIsFoldedIntoTheRecovery() {
        Scenario.shared("""
                alice> acquire $/f BUFFER
                alice> commit_writes { inode: $/f size: 30 written [0,1) }
                alice> truncate /f 10
                alice> truncate /f 20
                alice> surrender $/f tainted: true
                wait 4
                node> finish_truncate { inode: $/f era: 2 }
                node> get_chores {} => truncates= recoveries=$/f@2:10
                node> finish_recovery { inode: $/f era: 2 }
                read /f             => size=20 cut=none
                """);
    }

    @Test
    void anAbandonedFileCanBeDeletedAndItsLossAccepted() {
        Scenario.shared("""
                set-policy / trash_seconds: 0
                alice> create /d/log want_buffer: true recover_tail: true
                alice> surrender $/d/log tainted: true
                accept_loss { inode: $/d/log objects [0,1) }
                alice> release $/d/log NONE unlink /d/log
                node> get_chores {} => recoveries= purges=$/d/log[0,1)
                """);
    }

    @Test
    void theNodeHearsOfARecoveryAtOnce() {
        Scenario scenario = Scenario.shared("""
                alice> acquire $/f WRITE
                """);

        scenario.shard.choreCalls = 0;
        scenario.run("alice> surrender $/f tainted: true");
        assertThat(scenario.shard.choreCalls).isEqualTo(1);
    }
}
