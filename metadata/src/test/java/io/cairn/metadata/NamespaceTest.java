package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.state.Tables;
import org.junit.jupiter.api.Test;

class NamespaceTest {
    @Test
    void creatingRefusesAsOpenDoes() {
        Scenario.of("""
                mkdir /d      => type=DIRECTORY links=2
                create /f     => type=FILE links=1 size=0 granted=
                create /f     => EEXIST
                create /d/.   => EEXIST
                create /new/  => EISDIR
                touch /f      => inode=$/f
                touch /d      => EISDIR
                replace /d    => EISDIR
                replace /f/   => ENOTDIR
                replace /     => EBUSY
                read /d       => EISDIR
                ls /f         => ENOTDIR
                plan /f       => EEXIST
                plan /g       => objects=67108864
                stat /g       => ENOENT
                """);
    }

    @Test
    void makingParentsIsAllOrNothing() {
        Scenario.of("""
                mkdir-p /a/b/../c/ mode: 0500 => mode=500
                ls /a                         => names=b,c modes=700,500
                stat /a                       => links=4
                mkdir-p /a/b                  => inode=$/a/b
                mkdir-p /                     => inode=1
                create /a/f
                mkdir-p /a/f                  => EEXIST
                mkdir-p /a/f/g                => ENOTDIR
                mkdir-p /x/y/{n*256}          => ENAMETOOLONG
                stat /x                       => ENOENT
                """);
    }

    @Test
    void removingRefusesAsUnlinkAndRmdirDo() {
        Scenario.of("""
                mkdir-p /d/e
                create /f
                symlink /l d
                unlink /d      => EISDIR
                unlink /d/.    => EISDIR
                unlink /f/     => ENOTDIR
                unlink /none   => ENOENT
                rmdir /f       => ENOTDIR
                rmdir /l/      => ENOTDIR
                rmdir /d       => ENOTEMPTY
                rmdir /d/e/.   => EINVAL
                rmdir /d/e/..  => ENOTEMPTY
                rmdir /        => EBUSY
                remove /d/e/
                stat /d        => links=2
                remove /l
                remove /d
                ls /           => names=f
                """);
    }

    @Test
    void aFileLivesUntilItsLastNameGoes() {
        Scenario scenario = Scenario.of("""
                set-policy / trash_seconds: 0
                mkdir /d
                create /a
                link /a /d/b  => links=2
                link /d/b /c  => links=3
                link /a /c    => EEXIST
                link /d /e    => EPERM
                set /c mode: 0600
                ls /d         => modes=600
                mv /d/b /d/moved
                unlink /a
                stat /c       => links=2 mode=600
                stat $/c:     => links=2
                mv /c /d/moved
                ls /          => names=c,d
                unlink /d/moved
                stat /c       => links=1
                """);
        long inode = scenario.inodeAt("/c");
        scenario.run("unlink /c").run("stat " + inode + ": => ESTALE");
        assertThat(scenario.shard.rows(Tables.ALIASES)).isZero();
        assertThat(scenario.shard.rows(Tables.LOCATORS)).isEqualTo(2);
    }

    @Test
    void renamingCoversEveryPairOfKinds() {
        Scenario.of("""
                mkdir-p /a/b/c
                mkdir /empty
                create /f
                create /a/g
                mv /a /a/b/x    => EINVAL
                mv /a/b/c /a    => ENOTEMPTY
                mv /a/g /a      => ENOTEMPTY
                mv /a/g /a/     => ENOTEMPTY
                mv /empty /a    => ENOTEMPTY
                mv /f /empty    => EISDIR
                mv /empty /f    => ENOTDIR
                mv /f /new/     => ENOTDIR
                mv /none /f     => ENOENT
                mv /a/. /x      => EBUSY
                mv /f /         => EBUSY
                mv-n /f /       => EEXIST
                mv-n /f /a/g    => EEXIST
                mv /a /a
                mv /f /a/g
                mv /a/b /empty/
                stat /empty/c/../.. => inode=1 links=4
                stat /a         => links=2
                ls /            => names=a,empty
                """);
    }

    @Test
    void ofTwoRenamesInFlightThatWouldFormACycleOneFails() {
        Scenario.of("""
                mkdir /x
                mkdir /y
                hold
                mv /x /y/x   => waits
                mv /y /y/x/y => waits
                commit       => ok EINVAL
                """);
    }

    @Test
    void aListingGoesOnAfterItsCursorIsDeleted() {
        Scenario.of("""
                create /c
                create /a
                create /b
                create /d
                ls / limit: 2            => names=a,b more=true
                unlink /b
                ls / limit: 2 after: 'b' => names=c,d more=false
                """);
    }

    @Test
    void changesStampTheInodeAndItsParents() {
        Scenario.of("""
                mkdir /a
                mkdir /b
                wait 1
                create /a/f => atime=1 mtime=1 ctime=1
                stat /a     => mtime=1 ctime=1 atime=0
                stat /      => mtime=0
                wait 1
                mv /a/f /b/f
                stat /b/f   => mtime=1 ctime=2
                stat /a     => mtime=2
                stat /b     => mtime=2
                wait 1
                set /b/f mtime: 77000000000    => mtime=77 atime=1 ctime=3
                create /b/g mtime: 88000000000 => mtime=88 ctime=3
                """);
    }

    @Test
    void aWriteThatWasBufferedEarlierNeverTurnsTheChangeTimeBack() {
        Scenario.of("""
                wait 2
                create /f
                acquire $/f BUFFER
                commit_writes { inode: $/f size: 9 time: 1000000000 } => mtime=1 ctime=2
                """);
    }

    @Test
    void aLookupAnswersForAnAbsentNameToo() {
        Scenario.of("""
                mkdir /d mode: 0700
                create /d/f
                lookup $/d f      => directory=$/d inode=$/d/f content=$/d/f
                lookup $/d g      => directory=$/d inode=0
                lookup 1 d/f      => EINVAL
                lookup $/d/f g    => ENOTDIR
                lookup 1 {n*256}  => ENAMETOOLONG
                bob> lookup $/d f => EACCES
                """);
    }

    @Test
    void anyoneMakesPipesButOnlyAnAdministratorDevices() {
        Scenario.of("""
                set / mode: 0777
                bob> mknod /p FIFO device: 7       => type=FIFO device=0 owner=1001:1001
                bob> mknod /c CHARACTER_DEVICE     => EPERM
                mknod /c BLOCK_DEVICE device: 2049 => type=BLOCK_DEVICE device=2049
                mknod /p SOCKET                    => EEXIST
                mknod /x DIRECTORY                 => EINVAL
                read /p                            => EINVAL
                link /p /q                         => links=2
                """);
    }

    @Test
    void anExchangeSwapsAnyTwoNames() {
        Scenario.of("""
                mkdir-p /a/sub
                create /f
                link /f /g
                exchange /a/sub /g
                stat /a/sub                  => inode=$/f links=2
                stat /a                      => links=2
                stat /g/..                   => inode=1 links=4
                exchange /f /a/sub
                exchange /a /a/sub           => EINVAL
                exchange /a/sub /a           => EINVAL
                exchange /f /none            => ENOENT
                exchange /g /f/              => ENOTDIR
                unlink /f
                find_path { inode: $/a/sub } => path=/a/sub
                """);
    }

    @Test
    void aHolderIsToldWhatChangedUnlessTheAnswerIsReplayed() {
        Scenario.shared("""
                bob> #70 create /d/a     => version=1 replayed=false
                bob> link /d/a /d/c      => changed=$/d*2,$/d/a*2 entries=c>$/d/a
                bob> create /d/b
                bob> mv /d/a /d/b        => changed=$/d*2,$/d/b*0,$/d/a*2 entries=b>0,a>0,b>$/d/a
                bob> #70 create /d/a     => changed= entries= replayed=true
                bob> set /d/b mode: 0600 => version=4
                bob> plain create /d/e   => changed= entries=
                """);
    }

    @Test
    void aDirectoryIsExchangedWithAFurtherNameOfItsOwnFile() {
        Scenario.of("""
                mkdir /d
                create /d/f
                link /d/f /g
                crash
                exchange /d /g
                ls /g   => names=f
                stat /d => links=2
                """);
    }
}
