package io.cairn.metadata;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OwningTest {
    private final Scenario scenario = Scenario.shared("""
            mkdir /d/e mode: 0777
            create /d/f mode: 0666
            create /d/e/g mode: 0666
            lease
            wait 1
            """);

    @ParameterizedTest
    @ValueSource(strings = {"stat /d/f", "stat /d/e/g", "read /d/f", "create /d/e/h", "ls /", "stat /d/e/../e"})
    void whateverShowsOrPassesAnOwnedDirectoryRecallsIt(String request) {
        scenario.run("own $/d => owned=$/d*2")
                .run("alice> " + request + " => waits")
                .run("heard => recalls=$/d:NONE")
                .run("batch surrender $/d => steps=1")
                .run("then => ok");
    }

    @Test
    void aPathStillPassesADirectoryThatIsOnlyBuffered() {
        scenario.run("""
                create /d/h want_directory: true
                alice> stat /d/e/g => ok
                """);
    }

    @Test
    void directoriesBelowComeAlongUnlessAnotherClientCachesThem() {
        scenario.run("""
                mkdir /d/cached
                wait 1
                alice> cache stat /d/cached
                own $/d below: true => owned=$/d*3,$/d/e*1
                own $/d => owned=
                """);
    }

    @ParameterizedTest
    @ValueSource(strings = {"alice> share read /d/f", "alice> acquire $/d/f WRITE", "link /d/f /elsewhere"})
    void aFileThatOthersCanReachWithoutItsDirectoryMakesThatShared(String use) {
        scenario.run(use).run("own $/d => owned=$/d*2+");
    }

    @Test
    void nothingIsOwnedUnderAQuotaOrByAnUntrustedClient() {
        scenario.run("""
                alice> own $/d => EPERM
                alice> batch surrender $/d => EPERM
                own $/d/f => ENOTDIR
                set-policy /d max_files: 100
                wait 2
                own $/d below: true => owned=
                """);
    }

    @Test
    void aBatchIsTakenInOrderWithItsOwnNumbersOwnersAndTimes() {
        scenario.run("""
                own $/d
                reserve_content { pool: 1 count: 64 }
                #90 batch mkdir $/d:n @ inode: $c0 user { uid: 7 gid: 8 }; symlink $c0:l f @ inode: $c1; mv $/d:f $c0:l @ time: 5000000000 => steps=3
                #90 batch unlink $/d:f => steps=3 replayed=true
                lstat /d/n => inode=$c0 owner=7:8 mtime=5
                lstat /d/n/l => type=FILE ctime=5
                batch mkdir $/d:again @ inode: $c0 => EINVAL
                alice> stat $c0:l => waits
                heard => recalls=$c0:NONE
                """);
    }

    @Test
    void aBatchWithAStepThatIsRefusedChangesNothing() {
        scenario.run("""
                own $/d
                batch unlink $/d:f; rmdir $/d:e => ENOTEMPTY
                batch unlink $/d:f; unlink $/d/e:g => EINVAL
                batch unlink $/d:f; unlink $/d:e/g => EINVAL
                batch unlink $/d:f; replace $/d:h => EINVAL
                batch @ time: 1 => EINVAL
                ls /d => names=e,f
                """);
    }

    @Test
    void ownershipOutlastsALeader() {
        scenario.run("""
                own $/d
                crash
                wait 3
                alice> stat /d/f => waits
                batch unlink $/d:f; surrender $/d => steps=2
                then => ENOENT
                """);
    }
}
