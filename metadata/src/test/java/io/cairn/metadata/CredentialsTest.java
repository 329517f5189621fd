package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Descriptors.FieldDescriptor;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a credential gets by inode number, by another's session, and when it is read-only. */
class CredentialsTest {
    private static final Identity READER =
            TestShard.ALICE.toBuilder().setName("reader").setReadOnly(true).build();

    private final Scenario scenario = Scenario.of("""
            mkdir /d mode: 0777
            create /d/f mode: 0666
            """).with(READER);

    @Test
    void aNumberGivesNoMoreThanAPath() {
        scenario.run("""
                mkdir /d/sub mode: 0777
                bob> read $/d/f:
                set /d mode: 0700
                bob> stat $/d/f:          => EACCES
                bob> read $/d/f:          => EACCES
                bob> acquire $/d/f WRITE  => EACCES
                bob> lock $/d/f SHARED    => EACCES
                bob> create $/d/sub:g     => EACCES
                """);
    }

    @Test
    void anOpenFileOutlastsChmodRenameUnlinkAndTheLeader() {
        scenario.run("""
                bob> lease
                bob> opens $/d/f
                wait 1
                bob> share write /d/f               => token=rw-
                set /d/f mode: 0
                mkdir /closed mode: 0700
                mv /d/f /closed/f
                crash
                wait 3
                bob> opened read $/d/f:             => token=rw-
                unlink /closed/f
                bob> read $/d/f:                    => ESTALE
                bob> opened truncate $/d/f: 5       => size=5
                bob> opened lock $/d/f EXCLUSIVE
                bob> opened acquire $/d/f WRITE     => token=rwc
                """);
    }

    @Test
    void aTokenProvesOnlyItsOwnFileAndRightsToItsOwnerWhileTheSessionLasts() {
        scenario.run("""
                create /d/g mode: 0644
                bob> read /d/g                      => token=r--
                set /d/g mode: 0666
                set /d mode: 0700
                bob> opened read $/d/f:             => EACCES
                bob> opened acquire $/d/g WRITE     => EACCES
                bob> opened read $/d/g:             => token=r--
                """);
        MetadataRequest read = Commands.parse("read " + scenario.inodeAt("/d/g") + ":")
                .setOpened(scenario.token(TestShard.BOB))
                .build();

        assertThat(Facts.of(scenario.shard.call(TestShard.ALICE, read))).contains("EACCES");
        scenario.run("""
                bob> close_session { session: $session }
                bob> opened read $/d/g:             => EACCES
                """);
    }

    @Test
    void objectsMayBeChangedOnlyUnderAClaimOrForATruncate() {
        scenario.run("""
                create /d/private mode: 0600
                bob> lookup $/d private             => token=---
                read /d/f                           => token=---
                bob> write /d/f                     => token=rw-
                bob> acquire $/d/f WRITE            => token=rwc
                bob> commit_writes { inode: $/d/f size: 9 keep: CLAIM_NONE } => token=rw-
                bob> truncate /d/f 1                => token=rwc
                reader> read /d/f                   => token=r--
                """);
    }

    @Test
    void anothersSessionLendsNeitherItsClaimsNorItsContent() {
        scenario.run("""
                alice> acquire $/d/f WRITE
                alice> reserve_content { pool: 1 count: 2 }   => token=rwc
                alice> renew_reserved { content: $c1 }        => token=rwc
                bob> renew_reserved { content: $c1 }          => token=---
                bob> abandon_content { content: $c1 }         => EINVAL
                set /d/f mode: 0644
                bob> id {} holder: ALICE open { location { path: '/d/f' } }             => EPERM
                bob> id { client: ALICE sequence: 99 } open { location { path: '/d/f' } } => token=r--
                bob> id { client: ALICE sequence: 99 } surrender { inode: $/d/f }       => EPERM
                bob> close_session { session: ALICE }                                   => EPERM
                """.replace("ALICE", Long.toString(scenario.session(TestShard.ALICE))));
    }

    @Test
    void aReadOnlyCredentialChangesNothingAndTakesNoClaim() {
        scenario.run("""
                reader> ls /d                    => names=f
                reader> trash /
                reader> lock $/d/f SHARED
                reader> lock $/d/f UNLOCKED
                reader> lock $/d/f EXCLUSIVE     => EROFS
                reader> write /d/f               => EROFS
                reader> stale_ok: true open { location { path: '/d/f' } write: true } => EROFS
                reader> purge /                  => EROFS
                """);
        assertThat(operationsRefused(READER, ErrorCode.EROFS))
                .contains(
                        "acquire",
                        "begin_truncate",
                        "commit_writes",
                        "create_file",
                        "grant_objects",
                        "make_directory",
                        "make_link",
                        "make_snapshot",
                        "make_special",
                        "make_symlink",
                        "remove",
                        "rename",
                        "reserve_content",
                        "restore_entries",
                        "restore_item",
                        "set_attributes",
                        "set_policy",
                        "set_xattr",
                        "unshare",
                        "finish_truncate",
                        "ask_room");
    }

    @Test
    void inspectionAndUpkeepAreRefusedToUsersMountsAndLimitedAdministrators() {
        for (Identity caller : List.of(
                TestShard.BOB,
                TestShard.BOB.toBuilder().setTrusted(true).build(),
                TestShard.ROOT.toBuilder().setReadOnly(true).build(),
                TestShard.ROOT.toBuilder()
                        .setSubtreeInode(scenario.inodeAt("/d"))
                        .build())) {
            assertThat(operationsRefused(caller, ErrorCode.EPERM))
                    .contains(
                            "scan_inodes",
                            "scan_layers",
                            "find_path",
                            "accept_loss",
                            "get_chores",
                            "finish_purge",
                            "finish_recovery",
                            "find_retired",
                            "free_space",
                            "find_relayouts",
                            "begin_relayout",
                            "swap_content",
                            "fail_relayout");
        }
    }

    /** Tries each operation with no arguments. */
    private List<String> operationsRefused(Identity caller, ErrorCode code) {
        return MetadataRequest.getDescriptor().getOneofs().getFirst().getFields().stream()
                .filter(operation -> {
                    MetadataRequest.Builder request = MetadataRequest.newBuilder();
                    request.setField(operation, request.getField(operation));
                    return scenario.shard
                                    .call(caller, request.build())
                                    .getFailure()
                                    .getCode()
                            == code;
                })
                .map(FieldDescriptor::getName)
                .toList();
    }
}
