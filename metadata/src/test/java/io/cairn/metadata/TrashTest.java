package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.content.Contents;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.tree.Disposal;
import io.cairn.protocol.wire.Chores;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TrashTest {
    @Test
    void aFailoverRightAfterTheFirstDeletionForLongDelaysItsExpiryLittle() {
        Scenario.of("""
                set-policy / trash_seconds: 5
                create /f
                wait 100
                remove /f
                crash
                wait 17
                du / => deleted=0/0
                """);
    }

    @Test
    void everyWayOfLosingANameLeadsToTheTrash() {
        Scenario.of("""
                mkdir /d
                create /a
                create /b
                create /c
                truncate /b 5
                mv /a /b
                replace /c
                unlink /b
                rmdir /d
                trash /   => trash=/b,/b,/c,/d
                trash /b  => trash=/b,/b
                du /      => usage=0/1/1 deleted=5/4
                restore 1 => restored=2-1
                stat /b   => size=0 links=1
                stat /d   => links=2
                trash /   => trash=/b,/c
                """);
    }

    @Test
    void aTreeComesBackWithItsModesOwnersAndLinks() {
        Scenario.of("""
                mkdir-p /t/u
                create /t/u/f
                set /t/u/f mode: 04711 uid: 7 gid: 8
                set /t/u mode: 0710 uid: 9
                link /t/u/f /t/g
                symlink /t/u/s f
                stat $/t/u:
                stat $/t:
                stat $/t/g:    => links=2
                unlink /t/u/f
                unlink /t/u/s
                rmdir /t/u
                unlink /t/g
                rmdir /t
                stat $/t/g:    => ESTALE
                create $/t/u:x => ESTALE
                crash
                trash /t/u     => trash=/t/u,/t/u/f,/t/u/s
                restore $/t/u  => restored=4-0
                restore $/t    => restored=1-0
                stat /t/u/s    => mode=4711 owner=7:8 links=2
                stat /t/u      => mode=710 owner=9:0
                du /           => usage=1/2/3 deleted=0/0
                """);
    }

    @Test
    void onlyItsOwnerItsDeleterAndAnAdministratorSeeAnItem() {
        Scenario.shared("""
                alice> create /d/a
                alice> create /d/b
                alice> unlink /d/a
                bob> unlink /d/b
                on_behalf_of { uid: 1001 } remove { location { base: 1 path: 'f' } }
                alice> trash /   => trash=/d/a,/d/b
                bob> trash /     => trash=/f,/d/b
                bob> restore 1   => restored=0-1
                bob> restore $/d => restored=1-0
                bob> purge /     => trash=/f
                trash /          => trash=/d/a
                """);
    }

    @Test
    void nothingIsRestoredIntoADirectoryThatAnotherUserPutInItsPlaceOrThatIsMoreOpen() {
        Scenario scenario = Scenario.shared("""
                alice> mkdir /d/private mode: 0700
                alice> create /d/private/f
                """);
        scenario.run("""
                alice> unlink /d/private/f
                alice> rmdir /d/private
                bob> mkdir /d/private mode: 0777
                alice> restore %1$d => EEXIST
                bob> rmdir /d/private
                alice> mkdir /d/private
                alice> restore %1$d => EEXIST
                alice> set /d/private mode: 0700
                alice> restore %1$d => restored=1-0
                """.formatted(scenario.inodeAt("/d/private")));
    }

    @Test
    void anOpenFileStaysUsableAndIsNeverPurgedUnderItsUser() {
        Scenario.shared("""
                alice> acquire $/f WRITE
                unlink /f
                alice> commit_writes { inode: $/f size: 9 written [0,1) } => size=9 links=0
                du /                                                      => deleted=9/1
                node> full 0                                              => freeing=false
                restore 1
                stat /f                                                   => size=9 links=1
                unlink /f
                purge /                                                   => trash=/f
                wait 2
                stat $/f:                                                 => size=9 links=0
                node> get_chores {}                                       => purges=
                alice> surrender $/f
                wait 1
                node> get_chores {}                                       => purges=$/f[0,1)
                du /                                                      => deleted=0/0
                """);
    }

    @Test
    void recordsThatOneTransactionCannotHoldAreRestoredInSeveral() {
        long first = 1L << 33;
        String runs = LongStream.range(0, Contents.MAX_RANGES)
                .mapToObj(run -> "written { start: %d end: %d }".formatted(first + 2 * run, first + 2 * run + 1))
                .collect(Collectors.joining(" "));
        Scenario scenario = Scenario.of("""
                mkdir /d
                reserve_content { pool: 1 count: 64 }
                """);
        for (int file = 0; file < Disposal.ITEMS_AT_ONCE; file++) {
            scenario.run("""
                    grant_objects { reserved_content: $c%1$d objects [0,%2$d) }
                    create /d/f%1$d content { id: $c%1$d size: %3$d layout { pool: 1 object_size: 65536 } %4$s }
                    snapshot /d/f%1$d /s%1$d
                    unlink /d/f%1$d
                    """.formatted(file, 2 * first, 1L << 50, runs));
        }
        scenario.run("restore $/d\n".repeat(8) + "trash / => trash=");
    }

    @Test
    void itemsExpireByRunningTimeWhateverTheWallClockAndTheLeaderDo() {
        Scenario scenario = Scenario.of("""
                mkdir-p /d/now
                set-policy /d trash_seconds: 100
                set-policy /d/now trash_seconds: 0
                create /d/f
                create /d/now/f
                unlink /d/now/f
                unlink /d/f
                step-wall-clock 900000
                wait 60
                crash
                step-wall-clock -1800000
                wait 39
                trash / => trash=/d/f
                wait 13
                trash / => trash=
                """);
        assertThat(scenario.shard.rows(Tables.LOCATORS)).isEqualTo(3);
    }

    @Test
    void holesAndSharedObjectsDoNotCountAsSpaceThatAPurgeFrees() {
        Scenario.of("""
                create /kept
                acquire $/kept WRITE
                commit_writes { inode: $/kept size: 20000000 written [0,1) keep: CLAIM_NONE }
                snapshot /kept /shared
                create /sparse
                truncate /sparse 20000000
                create /dense
                acquire $/dense WRITE
                commit_writes { inode: $/dense size: 20000000 written [0,1) keep: CLAIM_NONE }
                create /last
                unlink /shared
                unlink /sparse
                unlink /dense
                unlink /last
                node> get_chores {}
                node> full 0 => freeing=true
                trash /      => trash=/last
                """);
    }

    @Test
    void aFullDiskCostsTheWritersOwnTrashFirstAndTheOldestOfThat() {
        Scenario scenario = Scenario.shared("""
                bob> create /d/bobs
                alice> create /d/old
                alice> create /d/new
                acquire $/d/bobs WRITE
                acquire $/d/old WRITE
                acquire $/d/new WRITE
                commit_writes { inode: $/d/bobs size: 20000000 written [0,1) keep: CLAIM_NONE }
                commit_writes { inode: $/d/old size: 20000000 written [0,1) keep: CLAIM_NONE }
                commit_writes { inode: $/d/new size: 40000000 written [0,1) keep: CLAIM_NONE }
                unlink /d/bobs
                unlink /d/old
                unlink /d/new
                alice> full 1000     => EPERM
                node> full 1000      => freeing=true
                node> full 1000      => freeing=true
                trash /              => trash=/d/bobs,/d/new
                """);
        finishPurges(scenario).run("""
                wait 1
                node> full 1000      => freeing=true
                trash /              => trash=/d/bobs
                """);
        finishPurges(scenario).run("""
                wait 1
                node> full 1000      => freeing=true
                trash /              => trash=
                """);
        finishPurges(scenario).run("""
                wait 5
                node> full 1000      => freeing=false
                """);
    }

    private static Scenario finishPurges(Scenario scenario) {
        Chores chores = scenario.shard
                .call(TestShard.NODE, Commands.parse("get_chores {}").build())
                .getReply()
                .getChores();
        chores.getPurgesList()
                .forEach(purge -> scenario.run("node> finish_purge { tickets: " + purge.getTicket() + " }"));
        return scenario.run("node> get_chores {} => purges=");
    }
}
