package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.state.Tables;
import java.util.List;
import org.junit.jupiter.api.Test;

class LeasesTest {

    @Test
    void nothingIsGrantedWithoutAConfirmedLease() {
        Scenario.shared("""
                holder: $session want: INTEREST_CACHE stat { location { path: '/f' } } => cache=
                holder: $session renew_lease {}
                holder: $session want: INTEREST_CACHE stat { location { path: '/f' } } => cache=
                holder: $session make_directory { location { path: '/e' } want_buffer: true } => buffers=none
                renew_lease {}      => MALFORMED
                holder: 999 stat {} => MALFORMED
                """);
    }

    @Test
    void aSilentClientsCacheIsTakenWhenItsLeaseRunsOut() {
        Scenario.shared("""
                alice> cache stat /f
                alice> freeze
                set /f mode: 0600 => waits
                wait 2.19
                then              => waits
                wait 0.01
                then              => ok
                alice> lease
                alice> heard      => leases=2
                """);
    }

    @Test
    void aLeaseThatNobodyNeededGoesOn() {
        Scenario.shared("""
                alice> cache stat /f
                alice> freeze
                wait 9
                alice> lease
                alice> heard      => leases=1
                set /f mode: 0600 => waits
                """);
    }

    @Test
    void aLeaderThatCannotCommitRenewsNothing() {
        Scenario.shared("""
                stall 2
                hold
                alice> renew_lease { lease: 4294967297 at_once: true } => waits
                depose                                                 => NOT_LEADER
                """);
    }

    @Test
    void aNewLeaderHoldsChangesUntilEveryLeaseIsConfirmed() {
        Scenario.shared("""
                alice> cache stat /f
                alice> freeze
                crash
                stat /f
                set /f mode: 0600      => waits
                bob> acquire $/f WRITE => waits
                wait 1
                then                   => waits
                alice> lease
                then                   => mode=600
                then                   => EACCES
                """);
    }

    @Test
    void aNewLeaderWaitsOutTheLeaseOfAClientThatIsGone() {
        Scenario.shared("""
                bob> create /d/g
                bob> acquire $/d/g APPEND
                alice> freeze
                crash
                bob> commit_writes { inode: $/d/g size: 5 want_buffer: true } => size=5 claim=APPEND
                create /d/h                                                   => waits
                wait 2.19
                then                                                          => waits
                wait 0.01
                then                                                          => ok
                """);
    }

    @Test
    void aLeaseThatWasGivenUpDelaysNoLeader() {
        Scenario scenario = Scenario.shared("""
                alice> freeze
                wait 11
                bob> freeze
                bob> close_session { session: $session }
                crash
                create /d/h
                """);

        assertThat(List.of(Tables.LEASES)).allMatch(table -> scenario.shard.rows(table) == 0);
    }

    @Test
    void thoseWhoWaitAreSentToTheNextLeaderWhichKnowsTheClaims() {
        Scenario.shared("""
                alice> acquire $/f BUFFER
                stat /f      => waits
                crash        => NOT_LEADER
                alice> heard
                stat /f      => waits
                wait 0.1
                alice> heard => leases=2 recalls=$/f:WRITE
                """);
    }
}
