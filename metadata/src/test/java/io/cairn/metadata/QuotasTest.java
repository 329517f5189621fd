package io.cairn.metadata;

import org.junit.jupiter.api.Test;

class QuotasTest {
    @Test
    void onlyAnAdministratorSetsOrRemovesAQuota() {
        Scenario.shared("""
                alice> mkdir /d/q
                alice> set-policy /d/q quota_bytes: 1   => EPERM
                set-policy /d/q max_files: 1
                alice> set-policy /d/q max_files: 0     => EPERM
                alice> set-policy /d/q trash_seconds: 9
                alice> create /d/q/a
                alice> create /d/q/b                    => EDQUOT
                set-policy /d/q max_files: 0
                alice> create /d/q/b
                """);
    }

    @Test
    void filesAreCountedExactlyThroughTheTreeAndTheTrash() {
        Scenario.of("""
                mkdir-p /q/a/b
                create /q/a/b/f
                set-policy /q max_files: 4
                mkdir-p /q/a/c/d => EDQUOT
                symlink /q/a/b/s f
                crash
                plan /q/a/g      => EDQUOT
                mv /q/a/b /q/b
                unlink /q/b/f
                create /q/g      => EDQUOT
                restore $/q/b    => restored=1-0
                unlink /q/b/f
                purge /q
                create /q/g
                """);
    }

    @Test
    void holesRenamesAndLinksAreNoWayRound() {
        Scenario.of("""
                mkdir /q
                set-policy /q quota_bytes: 100
                mkdir-p /t/u
                create /t/u/f
                create /q/g
                truncate /t/u/f 60
                truncate /q/g 101  => EDQUOT
                truncate /q/g 50
                mv /t /q/t         => EDQUOT
                link /t/u/f /q/f   => EDQUOT
                exchange /t /q/g
                create /q/t        => quota=true
                truncate /q/t 41   => EDQUOT
                truncate /t 1000   => quota=false
                """);
    }

    @Test
    void writersShareTheRoomAndWhatTheyHaveWrittenIsNeverRefused() {
        Scenario.shared("""
                set-policy /d quota_bytes: 100
                alice> create /d/a want_buffer: true want_directory: true => quota=true buffers=none
                bob> create /d/b want_buffer: true
                alice> room $/d/a 70                                      => room=70
                bob> room $/d/b 31                                        => EDQUOT
                bob> room $/d/b 30
                set-policy /d quota_bytes: 10                             => waits
                alice> commit_writes { inode: $/d/a size: 70 keep: CLAIM_NONE } => size=70
                bob> surrender $/d/b
                then                                                      => ok
                alice> acquire $/d/a WRITE
                alice> room $/d/a 70
                alice> room $/d/a 71                                      => EDQUOT
                alice> ask_room { file: $/d/a size: 2 appended: 1 }       => EDQUOT
                alice> truncate /d/a 60
                alice> unlink /d/a
                alice> room $/d/a 61                                      => EDQUOT
                """);
    }

    @Test
    void aFileWithoutANameYetTakesRoomUntilItIsAbandoned() {
        Scenario.shared("""
                set-policy /d quota_bytes: 100
                alice> reserve_content { pool: 1 count: 2 }
                alice> ask_room { file: $c0 size: 80 base: 1 path: 'd/a' }
                alice> ask_room { file: $c1 size: 80 base: 1 path: 'd/b' } => EDQUOT
                alice> abandon_content { content: $c0 }
                alice> ask_room { file: $c1 size: 80 base: 1 path: 'd/b' }
                """);
    }

    @Test
    void aFileThatIsBeingWrittenAsksForRoomAnewWhenItComesUnderAQuota() {
        Scenario.shared("""
                mkdir /q mode: 0777
                alice> create /q/a want_buffer: true  => quota=false
                set-policy /q quota_bytes: 100        => waits
                alice> surrender $/q/a
                then                                  => ok
                alice> acquire $/q/a WRITE            => quota=true
                alice> mv /q/a /q/b
                alice> acquire $/f WRITE              => quota=false
                mv /f /q/f                            => waits
                alice> surrender $/f
                then                                  => ok
                """);
    }

    @Test
    void furtherNamesBringInNoMoreThanFits() {
        Scenario.of("""
                mkdir /q
                mkdir /t
                set-policy /q quota_bytes: 100
                create /f
                link /f /q/f
                link /f /t/f
                truncate /f 101
                unlink /f           => EDQUOT
                snapshot /t /q/s
                room $/q/s/f 102    => EDQUOT
                unlink /q/f
                unlink /f
                """);
    }

    @Test
    void aTreeThatMovesUnderAQuotaStopsBuffering() {
        Scenario.shared("""
                mkdir /q
                set-policy /q max_files: 9
                wait 2
                alice> mkdir /d/a
                alice> mkdir /d/a/b want_buffer: true => buffers=67108864/0x0
                mv /d/a /q/a                          => waits
                alice> surrender $/d/a/b
                then                                  => ok
                """);
    }
}
