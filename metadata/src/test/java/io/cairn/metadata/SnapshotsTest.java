package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.state.Tables;
import org.junit.jupiter.api.Test;

/** Snapshots are copied in the background only as time passes, so without a {@code wait} all is done on demand. */
class SnapshotsTest {
    /** {@code /d/f} has three objects of 64 KiB, and a fourth that is only granted. */
    private static final String FILE = """
            set-policy / trash_seconds: 0
            mkdir /d mode: 0777
            reserve_content { pool: 1 count: 1 }
            grant_objects { reserved_content: $c0 objects [0,4) }
            create /d/f mode: 0666 content { id: $c0 size: 196608 layout { pool: 1 object_size: 65536 } written [0,3) }
            """;

    @Test
    void anObjectIsPurgedWhenTheLastFileStopsShowingIt() {
        Scenario.of(FILE + """
                snapshot /d/f /g      => size=196608 links=1
                read /g               => content=$c0 written=[0,3) shared=[0,3) granted=
                read /d/f             => shared=[0,3) granted=
                node> get_chores {}   => purges=$c0[3,4)
                acquire $/g WRITE position: 65536
                unshare { inode: $/g start: 0 end: 1 }        => EINVAL
                unshare { inode: $/g start: 1 end: 2 era: 9 } => STALE_ERA
                unshare { inode: $/g start: 1 end: 2 }        => shared=[0,1),[2,3) written=[0,3)
                unshare { inode: $/g start: 1 end: 2 }        => shared=[0,1),[2,3)
                surrender $/g
                truncate /d/f 5       => shared=[0,1) visible=5 cut=none
                truncate /d/f 70000   => shared=[0,1) visible=5
                node> get_chores {}   => purges=$c0[3,4),$c0[1,2)
                unlink /d/f
                node> find_retired { contents: $c0 contents: $/g } => retired=
                unlink /g
                node> find_retired { contents: $c0 contents: $/g } => retired=$c0,$/g
                node> get_chores {}   => purges=$c0[3,4),$c0[1,2),$c0[1,2),$c0[0,1),$c0[2,3)
                """);
    }

    @Test
    void theCutRecallsClaimsInTheTreeAndGivesNoNewOnesUntilItIsMade() {
        Scenario.shared("""
                create /d/a mode: 0666
                create /d/b mode: 0666
                alice> acquire $/d/a BUFFER
                snapshot /d /s                  => waits
                bob> acquire $/d/b WRITE        => waits
                bob> acquire $/f WRITE          => claim=WRITE
                alice> commit_writes { inode: $/d/a size: 7 written [0,1) keep: CLAIM_NONE }
                then                            => ok
                then                            => claim=WRITE
                bob> commit_writes { inode: $/d/b size: 9 written [0,1) }
                stat /s/a                       => size=7
                read /s/b                       => size=0 claim=NONE
                """);
    }

    @Test
    void theCutWaitsForAClaimOnAFileWhoseFirstNameIsOutside() {
        Scenario.shared("""
                link /f /d/inside
                alice> acquire $/f WRITE
                snapshot /d /s     => waits
                alice> surrender $/f
                then               => ok
                stat /s/inside     => links=1
                """);
    }

    @Test
    void othersWriteOnWhileTheCutWaitsForALostWriter() {
        Scenario.shared("""
                create /d/a mode: 0666
                create /d/b mode: 0666
                alice> acquire $/d/a WRITE
                alice> freeze
                wait 3
                snapshot /d /s            => waits
                bob> acquire $/d/b WRITE  => claim=WRITE
                bob> surrender $/d/b
                wait 9
                then                      => waits
                node> finish_recovery { inode: $/d/a era: 1 }
                then                      => ok
                """);
    }

    @Test
    void readersAreRecalledBeforeAnObjectMovesToANewGeneration() {
        Scenario.shared(FILE.replace("mkdir /d mode: 0777", "") + """
                alice> share read /d/f    => read=$/d/f
                snapshot /d /s
                bob> acquire $/d/f WRITE
                bob> unshare { inode: $/d/f start: 0 end: 1 } => waits
                alice> release $/d/f OPEN
                then                      => shared=[1,3)
                read /s/f                 => shared=[0,3)
                """);
    }

    @Test
    void aReadOnlySnapshotRefusesEveryChangeButItsOwnersDeletingAllOfIt() {
        Scenario.of("""
                set / mode: 0777
                alice> mkdir-p /d/e
                alice> create /d/e/f
                alice> set /d/e mode: 0555
                alice> snapshot-ro /d /s
                create /s/new                      => EROFS
                mkdir /s/e/new                     => EROFS
                touch /s/e/f                       => EROFS
                write /s/e/f                       => EROFS
                acquire $/s/e/f WRITE              => EROFS
                truncate /s/e/f 0                  => EROFS
                set /s/e/f mode: 0777              => EROFS
                setxattr /s/e/f 'user.a' value: 'b' => EROFS
                set-policy /s object_size: 65536   => EROFS
                link /s/e/f /out                   => EROFS
                mv /s/e/f /out                     => EROFS
                mv /d/e/f /s/in                    => EROFS
                unlink /s/e/f                      => EROFS
                snapshot /d /s/in                  => EROFS
                snapshot /s /w
                unlink /w/e/f
                alice> mv /s /t
                remove /t/e/f tree: $/t/e      => EROFS
                bob> remove /t/e/f tree: $/t   => EPERM
                alice> remove /t/e/f tree: $/t
                alice> remove /t/e tree: 1
                alice> rmdir /t
                """);
    }

    @Test
    void nobodyReadsThroughASnapshotWhatTheyCouldNotReadBefore() {
        Scenario.of("""
                mkdir /pub mode: 0777
                alice> mkdir-p /pub/home/open
                alice> set /pub/home mode: 0700
                alice> create /pub/home/open/f
                create /pub/home/open/secret mode: 0600
                bob> snapshot /pub/home/open /pub/b   => EACCES
                bob> snapshot /pub /pub/b             => EPERM
                alice> snapshot /pub/home/open /pub/a => mode=700 owner=1000:1000
                bob> read /pub/a/f                    => EACCES
                alice> read /pub/a/f
                alice> read /pub/a/secret             => EACCES
                alice> snapshot /pub/home/open /pub/home/beside => mode=755
                create /pub/home/bobs mode: 04755 owner { uid: 1001 gid: 1001 }
                snapshot /pub/home/bobs /pub/c        => mode=700 owner=0:1001
                bob> read /pub/c                      => EACCES
                """);
    }

    @Test
    void badRequestsAreRefusedAndARetryGetsItsFirstAnswer() {
        Scenario.of(FILE + """
                snapshot /none /s    => ENOENT
                snapshot /d /none/s  => ENOENT
                snapshot /d /d       => EEXIST
                snapshot /d/f /g/    => ENOTDIR
                #90 snapshot / /d/all
                crash
                #90 snapshot / /d/all => replayed=true
                ls /d/all/d          => names=f
                ls /d                => names=all,f
                """);
    }

    @Test
    void aFileWithMoreLinksThanOneTransactionHoldsKeepsThemAllWhenTheLeaderDies() {
        Scenario scenario = Scenario.of(FILE);
        for (int i = 0; i < 2700; i++) {
            scenario.run("link /d/f /d/%d{x*250}".formatted(i));
        }
        scenario.run("""
                snapshot /d /s
                hold
                stat /s/f => waits
                """);
        scenario.shard.group.commitNext();
        scenario.shard.group.depose();
        assertThat(scenario.shard.rows(Tables.LINKAGE)).isOne();
        scenario.run("""
                crash     => NOT_LEADER
                stat /s/7{x*250} => links=2701 inode=$/s/f
                """);
    }
}
