package io.cairn.system.mount;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import java.io.File;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

abstract class NamespaceCases extends Cases {
    NamespaceCases(TwoMounts site) {
        super(site);
    }

    @Test
    void ofTwoMovesThatWouldMakeACycleOnlyOneSucceeds() throws Exception {
        for (int round = 0; round < 5; round++) {
            List<String> pair = List.of("x" + round, "y" + round);
            for (String directory : pair) {
                Files.createDirectory(a.resolve(directory));
            }
            CyclicBarrier together = new CyclicBarrier(2);
            AtomicInteger refused = new AtomicInteger();
            onBoth((mount, side) -> {
                File moved = mount.resolve(pair.get(side)).toFile();
                together.await();
                if (!moved.renameTo(
                        mount.resolve(pair.get(1 - side), pair.get(side)).toFile())) {
                    refused.incrementAndGet();
                }
            });
            assertThat(refused).hasValue(1);
        }
        assertThat(sh("find $A -mindepth 1 | wc -l; find $B -mindepth 1 | wc -l"))
                .isEqualTo("10\n10\n");
    }

    @Test
    void deletingWhileListingManyPagesSkipsNothing() throws Exception {
        int count = 2100;
        Files.createDirectory(a.resolve("d"));
        try (Cairn cairn = Cairn.connect(site.cluster.clientOptions())) {
            CairnPath directory = CairnPath.of(name).resolve("d");
            IntStream.range(0, count)
                    .mapToObj(
                            i -> cairn.async().writeFile(directory.resolve("" + i), new byte[0], CreateOptions.DEFAULT))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
        try (DirectoryStream<Path> listing = Files.newDirectoryStream(b.resolve("d"))) {
            for (Path entry : listing) {
                Files.delete(entry);
                count--;
            }
        }
        assertThat(count).isZero();
        Files.delete(a.resolve("d"));
    }

    @Test
    void aDirectoryThatTheOtherMountMovedCanBeRenamedUnseen() throws Exception {
        Files.createDirectory(a.resolve("x"));
        Files.createDirectory(a.resolve("d"));
        try (FileChannel _ = FileChannel.open(b.resolve("x/open"), CREATE, WRITE)) {
            Files.move(a.resolve("x"), a.resolve("d/y"), StandardCopyOption.ATOMIC_MOVE);
            Files.move(b.resolve("d/y"), b.resolve("z"), StandardCopyOption.ATOMIC_MOVE);
        }
        assertThat(names(a.resolve("z"))).containsExactly("open");
    }

    @Test
    void aListingHasItsDots() throws Exception {
        assertThat(sh("mkdir $A/d; touch $A/d/f; ls -a $B/d")).isEqualTo(".\n..\nf\n");
    }

    @Test
    void aNameThatIsNotUtf8ListsAndReopensByteForByte() throws Exception {
        sh("""
                name=$'\\xc4\\xe3\\xba\\xc3'
                echo gbk > "$A/$name"
                test "$(ls $B)" = "$name"
                test $(cat "$B/$name") = gbk
                """);
    }

    @Test
    void anOpenFileCanBeTruncatedAfterItsNameIsGone() throws Exception {
        try (FileChannel file = FileChannel.open(a.resolve("f"), CREATE, READ, WRITE)) {
            write(file, 0, filled(1000, 7));
            Files.delete(a.resolve("f"));
            file.truncate(10);
            assertThat(read(file, 0, 1000)).isEqualTo(filled(10, 7));
        }
    }

    @Test
    void aNameThatWasMovedIntoASharedDirectoryIsNotRemembered() throws Exception {
        Files.createDirectory(a.resolve("private"));
        Files.createDirectory(b.resolve("shared"));
        for (int round = 0; round < 5; round++) {
            Files.createFile(b.resolve("shared/busy" + round));
            Path made = Files.createFile(a.resolve("private/f"));
            Files.move(made, a.resolve("shared/f"), StandardCopyOption.ATOMIC_MOVE);
            Files.move(b.resolve("shared/f"), b.resolve("shared/taken" + round), StandardCopyOption.ATOMIC_MOVE);
            assertThat(a.resolve("shared/f")).doesNotExist();
        }
    }

    @Test
    void linksSpecialFilesAndExtendedAttributesShowThroughTheOtherMount() throws Exception {
        assertThat(sh("""
                cd $A; echo x > f; ln f hard; ln -s f soft; mkfifo pipe; mknod device c 300 70000
                setfattr -n user.kept -v yes f; setfattr -n user.gone -v no f; setfattr -x user.gone f
                cd $B; stat -c '%n %F %h %t:%T' *; readlink soft; getfattr -d hard
                """)).isEqualTo("""
                device character special file 1 12c:11170
                f regular file 2 0:0
                hard regular file 2 0:0
                pipe fifo 1 0:0
                soft symbolic link 1 0:0
                f
                # file: hard
                user.kept="yes"

                """);
    }

    @Test
    void aDirectorysTimeShowsAFileThatIsStillBeingWritten() throws Exception {
        Path directory = Files.createDirectory(a.resolve("d"));
        FileTime old = FileTime.fromMillis(0);
        Files.setLastModifiedTime(directory, old);
        try (FileChannel _ = FileChannel.open(directory.resolve("f"), CREATE, WRITE)) {
            assertThat(Files.getLastModifiedTime(directory))
                    .as("while it is open")
                    .isGreaterThan(old);
        }
        assertThat(Files.getLastModifiedTime(directory)).isEqualTo(Files.getLastModifiedTime(b.resolve("d")));
    }
}
