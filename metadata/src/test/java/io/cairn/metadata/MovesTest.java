package io.cairn.metadata;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.relayout.RelayoutFamily;
import io.cairn.metadata.state.Tables;
import io.cairn.protocol.wire.BeginRelayout;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Frozen generations go to another pool, once for all the files that show them. */
class MovesTest {
    private static final String CODED = "erasure { data: 4 parity: 2 }";

    /** With {@code /d/x}, which has two objects of 1 MiB, and no trash. */
    private static Scenario withFile(String transcript) {
        return Scenario.shared("""
                set-policy / trash_seconds: 0
                set-policy /d object_size: 1048576
                create /d/x mode: 0666
                alice> acquire $/d/x WRITE
                alice> grant_objects { inode: $/d/x objects [0,2) }
                alice> commit_writes { inode: $/d/x size: 2097152 written [0,2) keep: CLAIM_NONE }
                """).run(transcript.replace("CODED", CODED));
    }

    @Test
    void writersGoOnInTheNewPoolWhileTheOldObjectsAreCopied() {
        withFile("""
                alice> acquire $/d/x WRITE
                set-policy /d replicas: 2
                node> find_relayouts {}               => queued=$/d/x
                node> begin-copy $/d/x                => waits
                alice> surrender $/d/x
                then                                  => moving=102 written=[0,2) pools=1
                alice> acquire $/d/x WRITE            => pool=102 pools=1 granted=[0,1)
                alice> unshare { inode: $/d/x start: 0 end: 1 }
                alice> surrender $/d/x
                node> begin-copy $/d/x                => moving=102 written=[1,2)
                node> begin-copy $/d/x copied: $moved => moving=none goes-on=false
                read /d/x                             => shared=[1,2) pools=102
                node> get_chores {}                   => purges=$/d/x[0,1),$/d/x[1,2),$/d/x[0,1) purged-from=1,1,102
                progress /d                           => left=0 aside=0+0
                """);
    }

    @Test
    void aFileThatAloneShowsAllOfTheCopyWritesItInPlaceInANewEra() {
        withFile("""
                set-policy /d replicas: 2
                node> find_relayouts {}
                node> begin-copy $/d/x                  => moving=102
                node> begin-copy $/d/x copied: $moved
                read /d/x                               => pool=102 shared= granted=[0,2) era=1
                node> find_retired { contents: $moved } => retired=
                remove /d/x
                wait 3
                node> find_retired { contents: $moved } => retired=$moved
                """);
    }

    @Test
    void snapshotsAnywhereFollowTheirSourceThoughTheLeaderDiesAtEveryStep() {
        Scenario scenario = withFile("""
                snapshot-ro /d /old
                set-policy /d CODED
                crash
                wait 4
                node> find_relayouts {}                 => queued=$/d/x
                crash
                wait 4
                node> begin-copy $/d/x                  => moving=4+2
                crash
                wait 4
                node> find_retired { contents: $moved } => retired=
                node> begin-copy $/d/x                  => moving=4+2
                node> get_chores {}                     => purges=
                node> begin-copy $/d/x copied: $moved   => goes-on=true
                crash
                wait 4
                read /d/x                               => pools=4+2
                read /old/x                             => pools=1
                snapshot /old/x /newer
                remove /d/x
                wait 3
                node> begin-copy $/d/x                  => goes-on=true
                node> get_chores {}                     => purges=
                crash
                wait 4
                node> begin-copy $/d/x                  => goes-on=false moving=none
                read /old/x                             => pools=4+2
                read /newer                             => pools=4+2
                node> get_chores {}                     => purged-from=1
                remove /newer
                remove /old/x tree: $/old
                wait 3
                node> get_chores {}                     => purged-from=1,4+2
                """);
        assertThat(scenario.shard.rows(Tables.LAYERS)).isZero();
        assertThat(scenario.shard.rows(Tables.FAMILIES)).isZero();
        assertThat(scenario.shard.rows(Tables.MOVES)).isZero();
    }

    @Test
    void sharedDataIsNeverLessSafeThanItsSourceOrASnapshotAsks() {
        withFile("""
                mkdir /scratch
                set-policy /scratch replicas: 1
                snapshot /d/x /scratch/x
                set-policy /scratch replicas: 1
                node> find_relayouts {}
                node> begin-copy $/scratch/x => moving=none
                progress /scratch            => left=0 aside=1+0
                mkdir /safe
                set-policy /safe replicas: 3
                snapshot /d/x /safe/x
                set-policy /d erasure { data: 2 parity: 1 }
                node> find_relayouts {}
                node> begin-copy $/d/x       => moving=none
                progress /d                  => left=0 aside=1+0
                set-policy /d CODED
                node> find_relayouts {}
                node> begin-copy $/d/x       => moving=4+2
                """);
    }

    @Test
    void aSnapshotUnderNoPolicyFollowsItsSourceInItsOwnTurnTooUntilThatIsDeleted() {
        withFile("""
                snapshot /d/x /copy
                set-policy /d replicas: 2
                set-policy / object_size: 65536
                node> find_relayouts {}
                node> begin-copy $/d/x                    => moving=102
                node> begin-copy $/d/x copied: $moved     => goes-on=true
                node> begin-copy $/d/x                    => goes-on=false
                node> begin-copy $/copy                   => moving=none
                node> begin-copy $/d/x                    => moving=none
                node> find_relayouts { among: SET_ASIDE } => queued=$/copy
                remove /d/x
                node> begin-copy $/copy too_busy: true    => moving=1
                """);
    }

    @Test
    void aCopyIsPurgedWhenItFailsOrIsNoLongerWanted() {
        withFile("""
                set-policy /d CODED
                node> find_relayouts {}
                node> begin-copy $/d/x                  => moving=4+2
                node> fail_relayout { inode: $/d/x reason: 'full' }
                node> get_chores {}                     => purged-from=4+2
                node> begin-copy $/d/x copied: $moved   => moving=4+2
                set-policy /d replicas: 3
                node> find_relayouts {}                 => queued=$/d/x
                node> begin-copy $/d/x                  => moving=none
                node> find_retired { contents: $moved } => retired=$moved
                read /d/x                               => pools=1
                progress /d                             => left=0 aside=0+0
                """);
    }

    @Test
    void onlyOneOfAFamilyCopiesAtATime() {
        withFile("""
                snapshot /d/x /d/y
                set-policy /d replicas: 2
                node> find_relayouts {}               => queued=$/d/x,$/d/y
                node> begin-copy $/d/y                => moving=102
                node> begin-copy $/d/x                => moving=none goes-on=false
                node> begin-copy $/d/y copied: $moved => goes-on=true
                node> begin-copy $/d/y                => goes-on=false
                progress /d                           => left=1
                node> begin-copy $/d/x                => moving=none
                read /d/x                             => pool=102 pools=102
                progress /d                           => left=0
                """);
    }

    @Test
    void aFileIsCodedOnceItIsQuietAndLargeEnoughOrItsOwnerWaits() {
        withFile("""
                mkdir /c mode: 0777
                set-policy /c CODED
                create /c/y mode: 0666
                alice> acquire $/c/y WRITE
                alice> commit_writes { inode: $/c/y size: 65535 written [0,1) }
                progress /c                             => left=0 waiting=0
                alice> commit_writes { inode: $/c/y size: 65536 keep: CLAIM_NONE }
                progress /c                             => left=0 waiting=1
                node> find_relayouts { among: WAITING } => queued=
                step-wall-clock 30
                node> find_relayouts { among: WAITING } => queued=$/c/y
                node> begin-copy $/c/y                  => moving=4+2
                node> begin-copy $/c/y copied: $moved
                progress /c                             => left=0 waiting=0
                alice> acquire $/c/y WRITE
                alice> unshare { inode: $/c/y start: 0 end: 1 }
                alice> commit_writes { inode: $/c/y keep: CLAIM_NONE }
                progress /c                             => waiting=1
                alice> hurry_relayout { base: $/c }     => EPERM
                hurry_relayout { base: $/c }
                node> find_relayouts {}                 => queued=$/c/y
                node> begin-copy $/c/y                  => moving=4+2
                """);
    }

    @Test
    void aLargeFamilyIsReadOnceAndNotForEachOfItsFilesOrGenerations() {
        Scenario scenario = withFile("");
        int snapshots = 200;
        for (int i = 0; i < snapshots; i++) {
            scenario.run("""
                    snapshot /d/x /d/s%d
                    alice> acquire $/d/x WRITE
                    alice> unshare { inode: $/d/x start: 0 end: 1 }
                    alice> surrender $/d/x
                    """.formatted(i));
        }
        scenario.run("set-policy /d replicas: 2").run("node> find_relayouts {}");
        long content = scenario.inodeAt("/d/x");
        Set<RelayoutFamily> readings = new HashSet<>();

        for (int i = 0; i < snapshots; i++) {
            relayOut(
                    scenario,
                    "/d/s" + i,
                    () -> scenario.shard.gate.run(
                            scope -> readings.add(
                                    requireNonNull(scope.books().relayoutNotes().family(content))),
                            _ -> {}));
        }

        assertThat(readings).hasSize(2);
        scenario.run("read /d/s0 => pools=102").run("read /d/s199 => pools=102,102");
    }

    private static void relayOut(Scenario scenario, String path, Runnable afterStep) {
        BeginRelayout.Builder step = BeginRelayout.newBuilder().setInode(scenario.inodeAt(path));
        MetadataReply next;
        do {
            next = scenario.shard
                    .call(
                            TestShard.NODE,
                            MetadataRequest.newBuilder().setBeginRelayout(step).build())
                    .getReply();
            afterStep.run();
            if (next.hasMovingTo()) {
                step.setCopied(next.getMovingTo().getShared(0).getGeneration());
            }
        } while (next.hasMovingTo() || next.getGoesOn());
    }

    @Test
    void onlyPossibleCodesAreTaken() {
        withFile("""
                set-policy /d erasure { data: 1 parity: 1 }  => EINVAL
                set-policy /d erasure { data: 2 parity: 3 }  => EINVAL
                set-policy /d erasure { data: 17 parity: 2 } => EINVAL
                set-policy /d erasure { data: 0 parity: 2 }  => EINVAL
                set-policy /d erasure {}
                """);
    }
}
