package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.state.Tables;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RelayoutTest {
    private static final String OLD = "size: 5 written [0,1) layout { pool: 1 object_size: 67108864 }";
    private static final String COPY =
            "content { id: $c0 size: 5 written [0,1) layout { pool: 102 object_size: 65536 } }";

    /** With {@code /d/x} queued, at version 1, and content reserved for its copy. */
    private static Scenario queued(String transcript) {
        return Scenario.shared("""
                reserve_content { pool: 1 count: 1 }
                create /d/x mode: 0666 mtime: 7000000000 ctime: 8000000000 content { id: $c0 %s }
                set-policy /d replicas: 2 object_size: 65536
                node> find_relayouts {} => queued=$/d/x
                node> reserve_content { pool: 102 count: 1 }
                node> begin_relayout { inode: $/d/x } holder: $session => due=102 version=1 busy=false
                """.formatted(OLD)).run(transcript.replace("COPY", COPY));
    }

    @Test
    void aSwapKeepsTheTimesPurgesTheOldContentAndOutlastsALeader() {
        Scenario scenario = queued("""
                crash
                wait 3
                progress /d                     => left=1
                node> swap $/d/x version: 1 COPY
                read /d/x                       => pool=102 content=$c0 era=1 size=5 mtime=7 ctime=8
                node> get_chores {}             => purges=$/d/x[0,1)
                node> find_retired { contents: $c0 } => retired=
                node> begin-copy $/d/x          => due=none
                progress /                      => searching=0 left=0 aside=0+0
                """);
        assertThat(scenario.shard.rows(Tables.RELAYOUT_JOBS)).isZero();
    }

    @Test
    void aSwapRecallsReaders() {
        queued("""
                alice> share read /d/x           => read=$/d/x
                node> swap $/d/x version: 1 COPY => waits
                alice> heard                     => recalls=$/d/x:OPEN
                alice> release $/d/x OPEN
                then                             => ok
                """);
    }

    @Test
    void aWriteThatTheRecallBringsOutDefeatsTheSwap() {
        queued("""
                alice> acquire $/d/x BUFFER
                node> begin-copy $/d/x           => busy=true version=1
                node> swap $/d/x version: 1 COPY => waits
                alice> commit_writes { inode: $/d/x size: 5 keep: CLAIM_NONE }
                then                             => EAGAIN
                read /d/x                        => pool=1
                node> abandon_content { content: $c0 }
                """);
    }

    @Test
    void aHoldKeepsWritersOutUntilTheSwapButLetsReadersIn() {
        queued("""
                alice> acquire $/d/x WRITE
                node> begin_relayout { inode: $/d/x hold: true } holder: $session => waits
                alice> surrender $/d/x
                then                             => busy=false version=1
                alice> acquire $/d/x WRITE       => waits
                bob> plain read /d/x             => pool=1
                wait 0.9
                node> begin_relayout { inode: $/d/x hold: true } holder: $session
                wait 0.9
                node> swap $/d/x version: 1 COPY
                then                             => claim=WRITE pool=102
                """);
    }

    @Test
    void aHoldThatIsNotProlongedLapses() {
        queued("""
                node> begin_relayout { inode: $/d/x hold: true } holder: $session
                alice> acquire $/d/x WRITE => waits
                wait 1.1
                then                       => claim=WRITE pool=1
                """);
    }

    @Test
    void aCopyIsRefusedOnceThePolicyHasChangedAgain() {
        queued("""
                set-policy /d replicas: 3 object_size: 67108864
                node> swap $/d/x version: 1 COPY => EAGAIN
                node> find_relayouts {}          => queued=$/d/x
                node> begin-copy $/d/x           => due=none moving=none
                progress /d                      => left=0
                """);
    }

    @Test
    void aSwapLeavesNoMoveOfTheOldContentBehind() {
        Scenario scenario = queued("""
                node> begin-copy $/d/x too_busy: true => moving=102
                node> swap $/d/x version: 2 COPY      => EAGAIN
                read /d/x                             => version=2
                node> begin-copy $/d/x copied: $moved => due=102
                node> swap $/d/x version: 3 COPY      => ok
                """);

        assertThat(scenario.shard.rows(Tables.MOVES)).isZero();
    }

    @Test
    void theCopiesOfAnEarlierWorkerArePurgedWhenAnotherBegins() {
        Scenario scenario = queued("");
        long next = scenario.shard
                .call(TestShard.NODE, Commands.parse("open_session {}").build())
                .getReply()
                .getSession();
        scenario.shard.call(
                TestShard.NODE,
                Commands.parse("begin-copy " + scenario.inodeAt("/d/x"))
                        .setHolder(next)
                        .build());
        scenario.run("""
                node> get_chores {}              => purges=$c0[0,1)
                node> swap $/d/x version: 1 COPY => FORGOTTEN
                """.replace("COPY", COPY));
    }

    @Test
    void aFileKeepsItsShapeWhileASnapshotSharesItsData() {
        queued("""
                snapshot /d/x /copy
                node> swap $/d/x version: 1 COPY          => EAGAIN
                node> begin-copy $/d/x                    => due=none moving=102
                node> begin-copy $/d/x copied: $moved     => goes-on=true
                node> begin-copy $/d/x                    => goes-on=false
                progress /d                               => left=0 aside=1+0
                set-policy / trash_seconds: 0
                remove /copy
                wait 3
                node> find_relayouts { among: SET_ASIDE } => queued=$/d/x
                node> begin_relayout { inode: $/d/x } holder: $session => due=102
                """);
    }

    @Test
    void aFileThatIsTooBusyToBeCutAnewStillChangesItsPool() {
        queued("""
                node> begin-copy $/d/x too_busy: true                => due=none moving=102
                node> begin-copy $/d/x too_busy: true copied: $moved => due=none moving=none
                read /d/x                                            => pool=102 pools=
                progress /d                                          => left=0 aside=0+1
                """);
    }

    @Test
    void aFailedFileIsSetAsideUntilItIsDeleted() {
        queued("""
                node> fail_relayout { inode: $/d/x reason: 'lost' }
                progress /d            => left=0 aside=0+1
                progress /d/x          => aside=0+1
                remove /d/x
                node> begin-copy $/d/x => due=none
                progress /d            => aside=0+0
                """);
    }

    @Test
    void whatArrivesWithAnotherLayoutIsQueued() {
        Scenario.of("""
                mkdir /two
                set-policy /two replicas: 2
                create /two/new         => pool=102
                mkdir-p /tree/deep
                create /tree/deep/a
                create /b
                mv /tree /moved
                progress /              => searching=0
                mv /moved /two/tree
                mv /b /two/b
                reserve_content { pool: 1 count: 1 }
                create /two/late content { id: $c0 %s }
                node> find_relayouts {}
                node> find_relayouts {} => queued=$/two/tree/deep/a,$/two/b,$/two/late
                progress /two           => searching=0 left=3
                """.formatted(OLD));
    }

    @Test
    void aSearchGoesOnUnderANewLeaderAndNothingSlipsPastIt() {
        Scenario scenario = Scenario.of("""
                mkdir-p /d/z
                create /d/z/deep
                create /d/y
                """);
        IntStream.range(0, 300).forEach(number -> scenario.run("create /d/f" + number));
        scenario.run("""
                set-policy /d object_size: 65536
                node> find_relayouts {}
                progress /d => searching=1 left=256
                crash
                mv /d/y /d/a
                mv /d/z /d/b
                node> find_relayouts {}
                progress /d => searching=0 left=302
                """);
    }

    @Test
    void onlyNodesCopyAndOnlyKnownPoolsAreTaken() {
        queued("""
                alice> swap $/d/x version: 1 COPY      => EPERM
                alice> begin-copy $/d/x hold: true     => EPERM
                set-policy /d replicas: 11             => EINVAL
                reserve_content { pool: 103 count: 1 } => EINVAL
                """);
    }
}
