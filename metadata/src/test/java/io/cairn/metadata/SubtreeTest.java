package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.metadata.tree.Disposal;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.TrashKey;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ada's credential reaches {@code /home/ada}. Outside it, owners and modes would allow her everything. */
class SubtreeTest {
    private final Scenario scenario = Scenario.of("""
            mkdir /home mode: 0700
            mkdir /home/ada mode: 0777
            mkdir /out mode: 0777
            alice> create /out/f mode: 0666
            alice> mkdir /out/d
            alice> create /home/ada/f => EACCES
            create /home/ada/f mode: 0666 owner { uid: 1000 gid: 1000 }
            """);

    private final Identity ada = confined(TestShard.ALICE.toBuilder().setName("ada"));

    SubtreeTest() {
        scenario.with(ada)
                .with(confined(Identity.newBuilder().setName("mount").setUid(7).setTrusted(true)));
    }

    @Test
    void pathsStayAbsoluteAndPassThroughAncestorsWhateverTheirModes() {
        scenario.run("""
                ada> mkdir-p /home/ada/a/b
                ada> mkdir-p /home               => mode=111
                ada> mkdir /home/ada             => EEXIST
                ada> create /home/ada/../ada/g
                ada> symlink /home/ada/l /home/ada/g
                ada> read /home/ada/l
                ada> mv /home/ada/g /home/ada/a/g
                ada> snapshot /home/ada/a /home/ada/s
                ada> ls /home/ada                => names=a,f,l,s
                ada> ls $/home/ada/s:            => names=b,g
                """);
    }

    @Test
    void anAncestorShowsOnlyThatItIsADirectory() {
        scenario.run("""
                wait 5
                set /home uid: 5 mtime_now: true
                ada> stat /home                  => type=DIRECTORY mode=111 owner=0:0 mtime=0 version=0 links=1
                ada> stat /home/ada/..           => mode=111
                ada> stat $/home:                => mode=111
                ada> ls /home                    => EACCES
                ada> ls /                        => EACCES
                ada> du /                        => EACCES
                ada> policy /home                => EACCES
                ada> progress /                  => EACCES
                ada> listxattr /home             => EACCES
                ada> lookup $/home/ada ..        => EACCES
                ada> lookup $/home ada           => EACCES
                mount> set /home mode: 0777      => EACCES
                mount> create /home/new          => EACCES
                mount> mkdir-p /home/new/x       => EACCES
                mount> mv /home/ada /home/eve    => EACCES
                mount> rmdir /home/ada           => EACCES
                """);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ada", "mount"})
    void noPathLeadsOut(String user) {
        scenario.run("""
                USER> stat /out/f                       => EACCES
                USER> stat /out/missing                 => EACCES
                USER> read /home/ada/../../out/f        => EACCES
                USER> read $/home/ada:../../out/f       => EACCES
                USER> symlink /home/ada/l /out/f
                USER> symlink /home/ada/up ../..
                USER> symlink /home/ada/new /out/new
                USER> read /home/ada/l                  => EACCES
                USER> ls /home/ada/up                   => EACCES
                USER> read /home/ada/up/out/f           => EACCES
                USER> touch /home/ada/new               => EACCES
                USER> link /out/f /home/ada/g           => EACCES
                USER> link /home/ada/f /out/g           => EACCES
                USER> mv /out/f /home/ada/g             => EACCES
                USER> mv /home/ada/f /out/g             => EACCES
                USER> exchange /home/ada/f /out/f       => EACCES
                USER> snapshot /out/d /home/ada/g       => EACCES
                USER> snapshot /home/ada/up /home/ada/g => EACCES
                USER> snapshot /home/ada/f /out/g       => EACCES
                USER> set-policy /out/d replicas: 2     => EACCES
                USER> on_behalf_of { uid: 0 } stat { location { path: '/out' } } => EACCES
                USER> stale_ok: true stat { location { path: '/out' } }          => EACCES
                """.replace("USER", user));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ada", "mount"})
    void noInodeNumberLeadsOut(String user) {
        scenario.run("""
                USER> stat $/out/f:                     => EACCES
                USER> read $/out/f:                     => EACCES
                USER> follow $/out/f: 1                 => EACCES
                USER> read $/out:f                      => EACCES
                USER> lookup $/out f                    => EACCES
                USER> ls $/out:                         => EACCES
                USER> create $/out:g                    => EACCES
                USER> unlink $/out:f                    => EACCES
                USER> set $/out/f: mode: 0777           => EACCES
                USER> listxattr $/out/f:                => EACCES
                USER> policy $/out:                     => EACCES
                USER> link $/out/f: /home/ada/g         => EACCES
                USER> snapshot $/out/f: /home/ada/g     => EACCES
                USER> truncate $/out/f: 0               => EACCES
                USER> acquire $/out/f WRITE             => EACCES
                USER> finish_truncate { inode: $/out/f } => EACCES
                USER> room $/out/f 1                    => EACCES
                USER> lock $/out/f SHARED               => EACCES
                USER> test-lock $/out/f SHARED          => EACCES
                USER> stale_ok: true open { location { base: $/out/f } } => EACCES
                """.replace("USER", user));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ada", "mount"})
    void theTrashShowsOnlyWhatWasDeletedInside(String user) {
        scenario.run("""
                alice> unlink /out/f
                ada> unlink /home/ada/f
                USER> trash /           => trash=/home/ada/f
                USER> trash /out        => EACCES
                USER> restore $/out     => EACCES
                """.replace("USER", user));
        TrashKey key = scenario.shard
                .call(TestShard.ALICE, Commands.parse("trash /out").build())
                .getReply()
                .getTrash()
                .getItems(0)
                .getKey();
        scenario.run("""
                USER> restore_item { key { directory: $/out name: 'f' version: %d } } => ENOENT
                USER> restore $/home/ada => restored=1-0
                USER> purge /            => trash=
                alice> trash /           => trash=/out/f
                """.formatted(key.getVersion()).replace("USER", user));
    }

    @Test
    void theCursorOfTheTrashNamesNothing() {
        for (int i = 0; i <= 4 * Disposal.ITEMS_AT_ONCE; i++) {
            scenario.run("replace /out/secret");
        }
        scenario.run("unlink /out/secret");

        ByteString next = scenario.shard
                .call(ada, Commands.parse("purge /").build())
                .getReply()
                .getTrash()
                .getNext();

        assertThat(next.toString(StandardCharsets.ISO_8859_1)).isNotEmpty().doesNotContain("secret");
        scenario.run("ada> scan_trash { path: '/' after: '{x*40}' } => EINVAL");
    }

    @Test
    void aNameInsideIsEnoughForAFileWithSeveral() {
        scenario.run("""
                link /out/f /home/ada/g
                ada> read $/out/f:      => token=rw-
                unlink /home/ada/g
                ada> read $/out/f:      => EACCES
                """);
    }

    @Test
    void aFileThatIsMovedOutStaysOpenButCannotBeBroughtBack() {
        scenario.run("""
                ada> write /home/ada/f
                mv /home/ada/f /out/g
                ada> acquire $/out/g WRITE                 => EACCES
                ada> opened acquire $/out/g WRITE          => token=rwc
                ada> opened link $/out/g: /home/ada/f      => EACCES
                ada> opened snapshot $/out/g: /home/ada/f  => EACCES
                """);
    }

    @Test
    void nobodyKeepsADeletedFileAliveThatLiesOutside() {
        scenario.run("""
                set-policy / trash_seconds: 0
                ada> lease
                ada> opens $/out/f
                ada> opens $/home/ada/f
                crash
                wait 3
                unlink /out/f
                unlink /home/ada/f
                stat $/out/f:      => ESTALE
                stat $/home/ada/f: => links=0
                """);
    }

    @Test
    void aTrustedCredentialSpeaksForOthersButIsNoAdministrator() {
        scenario.run("""
                mount> on_behalf_of { uid: 8 gid: 9 } make_directory { location { path: '/home/ada/d' } } => owner=8:9
                mount> ls /home/ada/d
                mount> set-policy /home/ada quota_bytes: 1 => EPERM
                mount> scan_inodes {}                      => EPERM
                """);
    }

    @Test
    void theSubtreeFollowsItsDirectoryAndRefusalsNameIt() {
        assertThat(refusalOf("stat /out")).contains("reaches only '/home/ada'");
        scenario.run("""
                mv /home/ada /out/ada
                mkdir /home/ada mode: 0777
                ada> ls /home/ada => EACCES
                ada> unlink /out/ada/f
                rmdir /out/ada
                """);
        assertThat(refusalOf("stat /out/ada")).contains("'/home/ada', which has been deleted");
    }

    private String refusalOf(String command) {
        return scenario.shard
                .call(ada, Commands.parse(command).build())
                .getFailure()
                .getMessage();
    }

    private Identity confined(Identity.Builder user) {
        return user.setSubtree(ByteString.copyFromUtf8("/home/ada"))
                .setSubtreeInode(scenario.inodeAt("/home/ada"))
                .build();
    }
}
