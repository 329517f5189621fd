package io.cairn.metadata;

import org.junit.jupiter.api.Test;

class PermissionsTest {
    @Test
    void theOwnersBitsThenTheGroupsThenTheOthersDecide() {
        Scenario.of("""
                create /f
                set /f uid: 1001 gid: 50 mode: 0046
                bob> read /f        => EACCES
                alice> read /f
                alice> write /f     => EACCES
                alice> touch /f     => EACCES
                alice> truncate /f 0 => EACCES
                alice> create /g    => EACCES
                alice> create /f    => EEXIST
                alice> unlink /f    => EACCES
                node> write /f
                """);
    }

    @Test
    void searchingAndListingAreSeparateRights() {
        Scenario.of("""
                mkdir /d mode: 0711
                create /d/f
                alice> stat /d/f
                alice> ls /d        => EACCES
                set /d mode: 0744
                alice> stat /d/
                alice> stat /d/none => EACCES
                alice> stat /d/..   => EACCES
                alice> ls /d        => names=f modes=0
                """);
    }

    @Test
    void aStickyDirectoryProtectsOtherUsersNames() {
        Scenario.of("""
                mkdir /tmp mode: 01777
                alice> create /tmp/a mode: 0666
                bob> create /tmp/b
                bob> unlink /tmp/a    => EPERM
                bob> mv /tmp/a /tmp/c => EPERM
                bob> mv /tmp/b /tmp/a => EPERM
                bob> replace /tmp/a   => EPERM
                alice> unlink /tmp/a
                """);
    }

    @Test
    void aSetgidDirectoryPassesItsGroupDown() {
        Scenario.of("""
                mkdir /d mode: 06777           => mode=777
                set /d gid: 50 mode: 02777
                bob> mkdir /d/sub              => owner=1001:50 mode=2755
                bob> create /d/b mode: 02755   => owner=1001:50 mode=755
                alice> create /d/a mode: 02755 => mode=2755
                bob> set /d/b mode: 02700      => mode=700
                """);
    }

    @Test
    void onlyOwnersChangeAttributesAndOnlyRootGivesAway() {
        Scenario.of("""
                set / mode: 0777
                alice> create /f mode: 06777
                bob> set /f mode: 0777   => EPERM
                bob> set /f mtime: 1     => EPERM
                bob> set /f gid: 1001    => EPERM
                alice> set /f uid: 1001  => EPERM
                alice> set /f gid: 1001  => EPERM
                alice> set /f gid: 50    => owner=1000:50 mode=777
                set /f mode: 06644
                set /f uid: 1001         => owner=1001:50 mode=2644
                symlink /l f
                lset /l uid: 7           => type=SYMLINK owner=7:0
                lset /l mode: 0          => EINVAL
                """);
    }

    @Test
    void writingClearsSetuidUnlessRootDoesIt() {
        Scenario.of("""
                create /f mode: 06777
                truncate /f 1                                => mode=6777
                bob> acquire $/f WRITE
                bob> commit_writes { inode: $/f }            => mode=777
                set /f mode: 06666
                bob> surrender $/f
                bob> truncate /f 0                           => mode=666
                """);
    }

    @Test
    void linkingNeedsOwnershipOrFullAccess() {
        Scenario.of("""
                set / mode: 0777
                alice> create /f
                bob> link /f /g => EPERM
                alice> set /f mode: 0666
                bob> link /f /g => links=2
                """);
    }

    @Test
    void movingADirectoryToAnotherParentNeedsWriteAccessToIt() {
        Scenario.of("""
                set / mode: 0777
                mkdir /d
                mkdir /open mode: 0777
                bob> mv /d /open/d => EACCES
                bob> mv /d /e
                """);
    }

    @Test
    void anOwnerKeepsWritingAFileThatIsReadOnly() {
        Scenario.of("""
                set / mode: 0777
                alice> create /f mode: 0444
                alice> truncate /f 1                             => EACCES
                alice> truncate $/f: 1                           => size=1
                alice> acquire $/f WRITE
                bob> acquire $/f WRITE                           => EACCES
                bob> grant_objects { inode: $/f objects [0,1) }  => EACCES
                bob> commit_writes { inode: $/f era: 1 }         => EACCES
                bob> truncate $/f: 0                             => EACCES
                bob> finish_truncate { inode: $/f era: 1 }       => EACCES
                """);
    }

    @Test
    void choresAreForNodesAndInspectionForAdministrators() {
        Scenario.of("""
                get_chores {}                     => EPERM
                finish_purge {}                   => EPERM
                find_retired {}                   => EPERM
                alice> scan_inodes {}             => EPERM
                alice> find_path { inode: 1 }     => EPERM
                alice> accept_loss { inode: 1 }   => EPERM
                """);
    }

    @Test
    void onlyAnAdministratorCreatesOnAnothersBehalf() {
        Scenario.of("""
                mkdir /plain mode: 0777
                mkdir /team
                set /team gid: 50 mode: 02777
                on_behalf_of { uid: 7 gid: 8 } make_directory { location { path: '/plain/a' } } => owner=7:8
                on_behalf_of { uid: 7 gid: 8 } make_directory { location { path: '/team/a' } } => owner=7:50 mode=2000
                bob> on_behalf_of { uid: 7 } make_directory { location { path: '/plain/b' } } => owner=1001:1001
                """);
    }

    @Test
    void aNewFilesOwnerIsCheckedAsByChown() {
        Scenario.of("""
                set / mode: 0777
                create /a mode: 04755 owner { uid: 7 gid: 8 } atime: 5000000000 ctime: 6000000000 => owner=7:8 mode=4755 atime=5 ctime=6
                alice> create /b owner { uid: 1000 gid: 50 } => owner=1000:50
                alice> create /c owner { uid: 0 gid: 50 }    => EPERM
                bob> create /c owner { uid: 1001 gid: 50 }   => EPERM
                """);
    }

    @Test
    void whoeverMayWriteMaySetBothTimesToNow() {
        Scenario.of("""
                create /f mode: 0666
                create /private
                wait 3
                bob> set /f atime_now: true mtime_now: true       => atime=3 mtime=3
                bob> set /f mtime_now: true                       => EPERM
                bob> set /private atime_now: true mtime_now: true => EACCES
                set /private mtime_now: true                      => atime=0 mtime=3
                """);
    }
}
