package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class OrphansTest {

    @Test
    void anOpenFileOutlivesItsNameAndIsPurgedAfterItsLastUser() {
        Scenario.shared("""
                set-policy / trash_seconds: 0
                alice> share read /f
                bob> acquire $/f WRITE
                unlink /f
                stat /f                                                 => ENOENT
                bob> commit_writes { inode: $/f size: 9 written [0,1) } => size=9 links=0
                link $/f: /g                                            => ENOENT
                scan_inodes { limit: 1 after: 1 }                       => inodes=$/d*1 more=false
                find_path { inode: $/f }                                => ESTALE
                node> find_retired { contents: $/f }                    => retired=
                alice> release $/f NONE
                wait 2
                stat $/f:                                               => size=9
                bob> surrender $/f
                wait 1
                stat $/f:                                               => ESTALE
                node> get_chores {}                                     => purges=$/f[0,1)
                """);
    }

    @Test
    void aFileThatOnlyItsRemoverHeldGoesAtOnce() {
        Scenario.shared("""
                alice> create /d/g
                alice> cache stat /d/g => cache=$/d/g
                alice> release $/d/g NONE unlink /d/g
                stat $/d/g:            => ESTALE
                """);
    }

    @Test
    void aNewLeaderKeepsWhatIsReclaimedAndPurgesTheRest() {
        Scenario.shared("""
                create /d/g
                alice> share read $/f:
                alice> share read $/d/g:
                alice> opens $/f
                alice> freeze
                unlink /d/g
                crash
                wait 3
                unlink /f
                wait 3
                stat $/d/g: => links=0
                alice> lease
                wait 1
                stat $/d/g: => ESTALE
                stat $/f:   => links=0
                """);
    }

    @Test
    void aSilentClientKeepsItsOpenFilesForTenSeconds() {
        Scenario.shared("""
                alice> cache read $/f:
                alice> freeze
                wait 3
                unlink /f
                wait 6
                stat $/f: => links=0
                wait 1
                stat $/f: => ESTALE
                """);
    }

    @Test
    void aCreateThatOpensItsFileKeepsItWithoutCacheOrClaim() {
        Scenario.shared("""
                alice> touch /d/g
                alice> create /d/h want_buffer: true
                alice> surrender $/d/h
                stat $/d/g:            => links=1
                unlink /d/g
                unlink /d/h
                stat $/d/g:            => links=0
                stat $/d/h:            => links=0
                alice> release $/d/h NONE
                wait 1
                stat $/d/h:            => ESTALE
                """);
    }

    @Test
    void aClientThatWasSilentHearsWhichOfItsOpenFilesHaveMoved() {
        ClusterScenario scenario = ClusterScenario.spread("""
                create /a/moves
                create /stays
                alice> lease
                wait 1
                alice> share read /a/moves
                """);
        Poller poller = scenario.client("alice").pollers.get(1);
        poller.open.addAll(List.of(scenario.inodeAt("/a/moves"), scenario.inodeAt("/stays")));
        poller.freeze();
        scenario.run("wait 12").run("relocate /a 2").run("wait 1");
        poller.resume();
        scenario.run("wait 1");

        assertThat(poller.absent).containsExactly(scenario.inodeAt("/a/moves"));
    }
}
