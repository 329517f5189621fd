package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.content.Contents;
import io.cairn.metadata.state.Tables;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.FinishPurge;
import io.cairn.protocol.wire.GetChores;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.List;
import org.junit.jupiter.api.Test;

class ContentTest {
    private static final String LAYOUT = "layout { pool: 1 object_size: 67108864 }";

    @Test
    void reservedContentBecomesAFileOnce() {
        Scenario scenario = Scenario.of("""
                set-policy / trash_seconds: 0
                reserve_content { pool: 1 count: 2 }
                create /a content { id: $c0 size: 5 LAYOUT written [0,1) } => content=$c0 size=5 written=[0,1)
                create /b content { id: $c0 size: 5 LAYOUT }         => EINVAL
                create /b content { id: $c2 size: 5 LAYOUT }         => EINVAL
                node> create /b content { id: $c1 size: 5 LAYOUT }   => EINVAL
                create /b content { id: $c1 size: 5 }                => EINVAL
                touch /b content { id: $c1 size: 5 LAYOUT }          => EINVAL
                create /b content { id: $c1 size: 67108865 LAYOUT written [0,2) } => EINVAL
                grant_objects { reserved_content: $c1 objects [1,4) }
                create /a content { id: $c1 size: 67108865 LAYOUT }  => EEXIST
                replace /a content { id: $c1 size: 67108865 LAYOUT written [0,2) } => written=[0,2) granted=[0,4)
                node> get_chores {}                                  => purges=$c0[0,1)
                reserve_content { pool: 2 count: 1 }                 => EINVAL
                reserve_content { pool: 1 count: 0 }                 => EINVAL
                reserve_content { pool: 1 count: 4097 }              => EINVAL
                """.replace("LAYOUT", LAYOUT));
        assertThat(List.of(Tables.BLOCKS, Tables.HOLDINGS, Tables.GRANTS))
                .allMatch(table -> scenario.shard.rows(table) == 0);
    }

    @Test
    void writesAreCheckedAgainstGrantsSizeAndEra() {
        Scenario.of("""
                create /f
                commit_writes { inode: $/f size: 1 }                      => EBADF
                grant_objects { inode: $/f objects [0,2) }                => EBADF
                acquire $/f WRITE position: 67108864                      => granted=[1,2)
                commit_writes { inode: $/f size: 1 written [0,1) }        => EINVAL
                grant_objects { inode: $/f objects [0,2) }                => granted=[0,2) written=
                commit_writes { inode: $/f size: 1 written [0,2) }        => EINVAL
                commit_writes { inode: $/f size: 1125899906842625 }       => EFBIG
                commit_writes { inode: $/f size: 9 era: 1 }               => STALE_ERA
                wait 2
                commit_writes { inode: $/f size: 9 written [0,1) }        => size=9 written=[0,1) mtime=2
                commit_writes { inode: $/f size: 3 }                      => size=9
                grant_objects { inode: $/f objects [2,1) }                => EINVAL
                grant_objects { inode: $/f objects [0,16777217) }         => EFBIG
                grant_objects { inode: 1 objects [0,1) }                  => EISDIR
                grant_objects { inode: 999 objects [0,1) }                => ESTALE
                grant_objects {}                                          => EINVAL
                """);
    }

    @Test
    void aFileHasABoundedNumberOfRanges() {
        Scenario scenario = Scenario.of("create /f want_buffer: true");
        for (int i = 0; i < Contents.MAX_RANGES; i++) {
            scenario.run("grant_objects { inode: $/f objects [%d,%d) }".formatted(2 * i, 2 * i + 1));
        }
        scenario.run("""
                grant_objects { inode: $/f objects [5000,5001) } => EFBIG
                grant_objects { inode: $/f objects [0,5001) }    => granted=[0,5001)
                """);
    }

    @Test
    void aTruncateCutsAtTheLeastSizeUntilItIsFinished() {
        Scenario.of("""
                create /f
                truncate /f 20                                     => size=20 era=0 cut=none
                truncate /f 10                                     => size=10 era=1 cut=none
                acquire $/f WRITE
                grant_objects { inode: $/f objects [0,3) }
                commit_writes { inode: $/f era: 1 size: 200000000 written [0,3) }
                surrender $/f
                truncate /f 70000000                               => era=2 cut=70000000 written=[0,2) granted=[0,3)
                truncate /f 900000000                              => era=2 cut=70000000 size=900000000
                truncate /f 800000000                              => era=3 cut=70000000
                acquire $/f WRITE
                commit_writes { inode: $/f era: 3 }                => STALE_ERA
                finish_truncate { inode: $/f era: 2 }
                read /f                                            => cut=70000000
                finish_truncate { inode: $/f era: 3 }
                read /f                                            => cut=none
                finish_truncate { inode: 999 era: 3 }
                surrender $/f
                truncate / 0                                       => EISDIR
                truncate /none 18446744073709551615                => EINVAL
                truncate /f 1125899906842625                       => EFBIG
                """);
    }

    @Test
    void aTruncateThatLingersBecomesAChoreThatLeavesTimesAlone() {
        Scenario.of("""
                set-policy / trash_seconds: 0
                node> get_chores {}
                create /f
                acquire $/f WRITE
                commit_writes { inode: $/f size: 9 keep: CLAIM_NONE }
                truncate /f 5
                set /f mtime: 77000000000
                node> get_chores {} => truncates=
                wait 3
                node> get_chores {} => truncates=$/f
                crash
                node> get_chores {} => truncates=$/f
                node> finish_truncate { inode: $/f era: 1 }
                stat /f             => mtime=77 ctime=0
                truncate /f 0
                unlink /f
                wait 3
                node> get_chores {} => truncates=
                """);
    }

    @Test
    void purgesAreOfferedOldestFirstUntilFinishedEvenAcrossAFailover() {
        Scenario.of("""
                set-policy / trash_seconds: 0
                reserve_content { pool: 1 count: 3 }
                create /a content { id: $c0 size: 1 LAYOUT }
                create /b content { id: $c1 size: 1 LAYOUT }
                create /empty
                link /a /kept
                unlink /a
                node> get_chores {}          => purges=
                abandon_content { content: $c2 }
                mv /empty /b
                unlink /b
                unlink /kept
                node> get_chores { limit: 2 } => purges=$c2[0,1),$c1[0,1)
                crash
                node> finish_purge { tickets: $c66 }
                node> get_chores {}          => purges=$c2[0,1),$c0[0,1)
                node> finish_purge { tickets: $c65 tickets: $c66 tickets: $c67 }
                node> get_chores {}          => purges=
                """.replace("LAYOUT", LAYOUT));
    }

    @Test
    void purgesThatNeverFinishHoldUpNoOthersAndAreOfferedAgain() {
        int stuck = 1100;
        int all = 2500;
        Scenario scenario = Scenario.of("reserve_content { pool: 1 count: %d }".formatted(all));
        for (int i = 0; i < all; i++) {
            scenario.run("abandon_content { content: $c%d }".formatted(i));
        }
        List<Long> first = offered(scenario.shard);
        long firstSound = first.getFirst() + stuck;

        for (int round = 0; round < 2; round++) {
            FinishPurge.Builder finish = FinishPurge.newBuilder();
            purges(scenario.shard).stream()
                    .filter(purge -> purge.getId() >= firstSound)
                    .forEach(purge -> finish.addTickets(purge.getTicket()));
            scenario.shard.call(
                    TestShard.NODE,
                    MetadataRequest.newBuilder().setFinishPurge(finish).build());
        }

        assertThat(scenario.shard.rows(Tables.PURGES)).isEqualTo(stuck);
        assertThat(offered(scenario.shard)).isEqualTo(first);
    }

    private static List<Long> offered(TestShard shard) {
        return purges(shard).stream().map(Content::getId).toList();
    }

    private static List<Content> purges(TestShard shard) {
        MetadataRequest request = MetadataRequest.newBuilder()
                .setGetChores(GetChores.getDefaultInstance())
                .build();
        return shard.call(TestShard.NODE, request).getReply().getChores().getPurgesList();
    }

    @Test
    void theNodeHearsOfChoresAtOnceAndIsLeftAloneWhenThereAreNone() {
        Scenario scenario = Scenario.of("node> get_chores {}");
        scenario.shard.choreCalls = 0;
        scenario.run("reserve_content { pool: 1 count: 1 }").run("wait 5");
        assertThat(scenario.shard.choreCalls).isZero();
        scenario.run("abandon_content { content: $c0 }");
        assertThat(scenario.shard.choreCalls).isEqualTo(1);
        scenario.run("wait 2");
        assertThat(scenario.shard.choreCalls).isEqualTo(3);
    }

    @Test
    void onlyContentThatWasHandedOutAndLetGoIsRetired() {
        Scenario.of("""
                set-policy / trash_seconds: 0
                reserve_content { pool: 1 count: 4 }
                create /live content { id: $c0 LAYOUT }
                create /gone content { id: $c1 LAYOUT }
                unlink /gone
                abandon_content { content: $c2 }
                node> find_retired { contents: [$c0, $c1, $c2, $c3] }     => retired=$c1,$c2 unknown=
                node> find_retired { contents: [0, $c999, 281474976710657] } => retired= unknown=0,$c999,281474976710657
                """.replace("LAYOUT", LAYOUT));
    }

    @Test
    void anAdministratorScansInodesNamesThemAndAcceptsALoss() {
        Scenario.of("""
                mkdir /d
                create /f
                link /f /d/g
                scan_inodes { limit: 2 }   => inodes=1*1,$/d*1 more=true
                scan_inodes { after: $/d } => inodes=$/f*2 more=false
                unlink /f
                find_path { inode: $/d/g } => path=/d/g
                find_path { inode: 1 }     => path=/
                find_path { inode: 999 }   => ESTALE
                acquire $/d/g WRITE
                grant_objects { inode: $/d/g objects [0,3) }
                commit_writes { inode: $/d/g size: 200000000 written [0,3) keep: CLAIM_NONE }
                accept_loss { inode: $/d/g objects [1,2) } => written=[0,1),[2,3) granted=[0,3) size=200000000
                """);
    }

    @Test
    void writtenContentMayBeSparseOrUntouched() {
        Scenario.of("""
                reserve_content { pool: 1 count: 2 }
                grant_objects { reserved_content: $c0 objects [0,8) }
                create /a content { id: $c0 size: 9 layout { pool: 1 object_size: 1000 } } => EINVAL
                create /a content { id: $c0 size: 9 layout { pool: 2 object_size: 65536 } } => EINVAL
                create /a content { id: $c0 size: 400000 written [5,6) layout { pool: 1 object_size: 65536 } } => written=[5,6)
                create /b content { id: $c1 size: 9 untouched: true layout { pool: 1 object_size: 65536 } } => granted= written=
                unlink /b
                node> get_chores {} => purges=
                """);
    }
}
