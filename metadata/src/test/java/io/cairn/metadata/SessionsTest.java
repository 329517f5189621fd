package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.MALFORMED;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Answer;
import java.util.List;
import org.junit.jupiter.api.Test;

class SessionsTest {
    @Test
    void aRetryAfterAFailoverGetsTheFirstAnswer() {
        Scenario.of("""
                hold
                #7 mkdir /logs          => waits
                crash-after-replicating => NOT_LEADER
                #7 mkdir /logs          => ok
                #8 mkdir /logs          => EEXIST
                #9 rmdir /logs
                crash
                #8 mkdir /logs          => EEXIST
                #7 mkdir /logs          => ok
                stat /logs              => ENOENT
                """);
    }

    @Test
    void aChangeThatWasLostWithItsLeaderRunsOnRetry() {
        Scenario.of("""
                hold
                #1 mkdir /a => waits
                crash       => NOT_LEADER
                stat /a     => ENOENT
                #1 mkdir /a
                stat /a
                """);
    }

    @Test
    void aRetriedTruncateDoesNotUndoALaterWrite() {
        Scenario.of("""
                #1 create /f mode: 0666
                #2 truncate /f 0
                bob> acquire $/f WRITE
                bob> commit_writes { inode: $/f size: 11 }
                #2 truncate /f 0 => size=0
                stat /f          => size=11
                """);
    }

    @Test
    void nothingShowsAChangeThatIsInFlight() {
        Scenario.of("""
                #1 mkdir-p /a/b
                #2 create /a/gone
                hold
                #3 unlink /a/gone => waits
                #3 unlink /a/gone => waits
                stat /a/gone      => waits
                ls /a             => waits
                stat /other       => ENOENT
                crash             => NOT_LEADER NOT_LEADER NOT_LEADER NOT_LEADER
                hold
                #3 unlink /a/gone => waits
                #3 unlink /a/gone => waits
                #4 unlink /a/gone => waits
                commit            => ok ok ENOENT
                """);
    }

    @Test
    void aConfirmedSequenceNeverRuns() {
        Scenario scenario = Scenario.of("""
                #1 mkdir /a
                #3 mkdir /c
                #4/3 mkdir /d
                crash
                #1 mkdir /a => FORGOTTEN
                #2 mkdir /b => FORGOTTEN
                #3 mkdir /c => ok
                ls /        => names=a,c,d
                """);
        assertThat(scenario.shard.rows(Tables.ANSWERS)).isEqualTo(2);
    }

    @Test
    void aClientThatNeverConfirmsLosesItsOldestAnswers() {
        Scenario.of("""
                #1 mkdir /a
                #2 mkdir /b
                #32769 mkdir /c
                #1 mkdir /a => FORGOTTEN
                #2 mkdir /b => ok
                #1000000000000 mkdir /d
                """);
    }

    @Test
    void aSessionIsItsOwnersAlone() {
        Scenario scenario = new Scenario();
        scenario.run("""
                bob> id { client: ALICE sequence: 1 } remove {} => EPERM
                bob> renew_session { session: ALICE }           => EPERM
                bob> close_session { session: ALICE }           => EPERM
                bob> id { client: 999 sequence: 1 } remove {}   => FORGOTTEN
                #0 mkdir /a                                     => MALFORMED
                holder: 0                                       => MALFORMED
                """.replace("ALICE", Long.toString(scenario.session(TestShard.ALICE))));
        Answer withoutId =
                scenario.shard.call(TestShard.ROOT, Commands.parse("mkdir /a").build());
        assertThat(withoutId.getFailure().getCode()).isEqualTo(MALFORMED);
    }

    @Test
    void fiveSilentMinutesOfOneLeaderEndASession() {
        Scenario.of("""
                wait 299
                alice> renew_session { session: $session }
                bob> stat /
                step-wall-clock 999999
                wait 1
                mkdir /a                                   => FORGOTTEN
                wait 298
                crash
                wait 299
                bob> renew_session { session: $session }
                wait 1
                alice> renew_session { session: $session } => FORGOTTEN
                bob> renew_session { session: $session }
                """);
    }

    @Test
    void allThatASilentSessionHeldIsCleared() {
        Scenario scenario = Scenario.of("""
                #1 reserve_content { pool: 1 count: 1000 }
                #9000 create /kept content { id: $c5 layout { pool: 1 object_size: 67108864 } }
                #9001 grant_objects { reserved_content: $c0 objects [1,9) }
                wait 300
                node> get_chores { limit: 2 } => purges=$c0[0,9),$c1[0,1)
                """);
        assertThat(scenario.shard.rows(Tables.PURGES)).isEqualTo(999);
        assertThat(List.of(Tables.SESSIONS, Tables.ANSWERS, Tables.BLOCKS, Tables.HOLDINGS, Tables.GRANTS))
                .allMatch(table -> scenario.shard.rows(table) == 0);
    }

    @Test
    void aNewLeaderGoesOnClearingAClosedSession() {
        Scenario scenario = Scenario.of("""
                reserve_content { pool: 1 count: 200 }
                hold
                close_session { session: $session unused_content [$c10,$c150) } => waits
                crash-after-replicating                                         => NOT_LEADER
                close_session { session: $session }
                mkdir /a                                                        => FORGOTTEN
                """);
        assertThat(scenario.shard.rows(Tables.PURGES)).isEqualTo(60);
        assertThat(scenario.shard.rows(Tables.BLOCKS)).isZero();
    }

    @Test
    void aSessionCannotReleaseAnothersContent() {
        Scenario.of("""
                reserve_content { pool: 1 count: 1 }
                bob> abandon_content { content: $c0 }                               => EINVAL
                bob> close_session { session: $session unused_content [0,999999999) } => EINVAL
                bob> close_session { session: $session unused_content [$c0,$c1) }
                abandon_content { content: $c0 }
                """);
    }
}
