package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.stored.Answer;
import org.junit.jupiter.api.Test;

class PathsTest {
    @Test
    void dotsAndRepeatedSlashesResolve() {
        Scenario.of("""
                mkdir-p /a/b
                create /a/f
                stat //a///b/./../f => inode=$/a/f
                stat /../..         => inode=1
                stat $/a/b:../f     => inode=$/a/f
                stat $/a/b:/a       => inode=$/a
                stat $/a/f:         => inode=$/a/f
                stat $/a/f:x        => ENOTDIR
                stat /a/f/          => ENOTDIR
                stat /a/f/.         => ENOTDIR
                stat /a/none/..     => ENOENT
                stat 999:           => ESTALE
                mkdir $/a:          => ENOENT
                """);
    }

    @Test
    void namesAreBytesAndHaveALimit() {
        Scenario.of("""
                create /\\326\\320
                ls /                 => names=\\326\\320
                create /{n*255}
                create /{n*256}      => ENAMETOOLONG
                stat /{n*256}/x      => ENAMETOOLONG
                stat /none/{n*256}   => ENOENT
                stat {/*4095}        => inode=1
                stat {/*4096}        => ENAMETOOLONG
                create /a\\000b      => EINVAL
                symlink /l a\\000b   => EINVAL
                symlink /l {t*4096}  => ENAMETOOLONG
                symlink /l           => ENOENT
                """);
    }

    @Test
    void symbolicLinksResolveFromTheirDirectoryOrTheRoot() {
        Scenario.of("""
                mkdir-p /a/b
                create /a/f
                symlink /a/b/up ../f  => type=SYMLINK size=4 mode=777 target=../f
                symlink /a/b/abs /a
                stat /a/b/up          => inode=$/a/f
                lstat /a/b/up         => type=SYMLINK
                lstat /a/b/abs/       => inode=$/a
                stat /a/b/abs/..      => inode=1
                stat /a/b/up/         => ENOTDIR
                symlink /dangling new
                stat /dangling        => ENOENT
                create /dangling      => EEXIST
                mkdir /dangling       => EEXIST
                mkdir-p /dangling/x   => EEXIST
                touch /dangling       => type=FILE
                lstat /new            => type=FILE
                symlink /x/ y         => ENOENT
                """);
    }

    @Test
    void fortyLinksAreFollowedAndNoMore() {
        Scenario.of("""
                symlink /l .
                stat /{l/*40}.  => inode=1
                stat /{l/*41}.  => ELOOP
                symlink /loop loop
                touch /loop     => ELOOP
                mv /{l/*40}loop /{l/*40}moved
                """);
    }

    @Test
    void aRefusalNamesTheComponentAndKeepsItHarmless() {
        Answer answer = new TestShard(1)
                .call(TestShard.ROOT, Commands.parse("stat /a\\033b/c").build());
        assertThat(answer.getFailure().getMessage()).isEqualTo("no such file or directory ('a?b' does not exist)");
    }
}
