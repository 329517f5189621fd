package io.cairn.system.mount;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

abstract class CoherenceCases extends Cases {
    private static final long OBJECT_BORDER = 64 << 20;

    CoherenceCases(TwoMounts site) {
        super(site);
    }

    @Test
    void whatOneMountWroteTheOtherHasAtOnce() throws Exception {
        sh("""
                test ! -e $B/f
                seq 10000 > $A/f
                test $(stat -c %s $B/f) = $(seq 10000 | wc -c)
                seq 10000 | cmp - $B/f
                """);
    }

    @Test
    void aWriterCarriesOnWhenTheOtherMountDeletesItsFile() throws Exception {
        try (FileChannel file = FileChannel.open(a.resolve("f"), CREATE, READ, WRITE)) {
            write(file, 0, filled(5000, 1));
            Files.delete(b.resolve("f"));
            write(file, 5000, filled(5000, 1));
            file.force(true);
            assertThat(a.resolve("f")).doesNotExist();
            assertThat(read(file, 0, 20_000)).isEqualTo(filled(10_000, 1));
        }
        assertThat(names(b)).isEmpty();
    }

    @Test
    void cachedPagesGoEvenIfSizeAndTimeStayTheSame() throws Exception {
        Path file = Files.write(b.resolve("f"), filled(10_000, 0));
        FileTime time = Files.getLastModifiedTime(file);
        try (FileChannel early = FileChannel.open(file)) {
            for (int round = 1; round <= 5; round++) {
                assertThat(read(early, 0, 20_000)).isEqualTo(filled(10_000, round - 1));
                for (Path mount : round % 2 == 0 ? List.of(b) : List.of(a)) {
                    Files.write(mount.resolve("f"), filled(10_000, round), WRITE);
                    Files.setLastModifiedTime(mount.resolve("f"), time);
                }
            }
        }
        assertThat(file).hasBinaryContent(filled(10_000, 5));
    }

    @Test
    void pagesThatOutliveACloseGoWhenTheOtherMountWrites() throws Exception {
        sh("""
                echo old > $A/f; touch -d 2001-01-01 $A/f; cat $A/f $A/f > /dev/null
                echo new 1<> $B/f; touch -d 2001-01-01 $B/f
                test $(cat $A/f) = new
                """);
    }

    @Test
    void twoMountsCreateInOneDirectoryAndWriteOneFileAtOnce() throws Exception {
        onBoth((mount, side) -> {
            try (FileChannel shared = FileChannel.open(mount.resolve("shared"), CREATE, WRITE)) {
                for (int i = side; i < 100; i += 2) {
                    Files.writeString(mount.resolve("f" + i), "file " + i, CREATE_NEW);
                    write(shared, i * 1000L, filled(1000, i));
                }
            }
        });
        for (Path mount : List.of(a, b)) {
            assertThat(names(mount)).hasSize(101);
            ByteBuffer shared = ByteBuffer.wrap(Files.readAllBytes(mount.resolve("shared")));
            for (int i = 0; i < 100; i++) {
                assertThat(mount.resolve("f" + i)).hasContent("file " + i);
                assertThat(shared.slice(i * 1000, 1000)).isEqualTo(ByteBuffer.wrap(filled(1000, i)));
            }
        }
    }

    @Test
    void overlappingWritesAcrossAnObjectBorderNeverMix() throws Exception {
        int length = 100_001;
        long start = OBJECT_BORDER - length / 2;
        onBoth((mount, side) -> {
            try (FileChannel file = FileChannel.open(mount.resolve("f"), CREATE, READ, WRITE)) {
                for (int round = 0; round < 20; round++) {
                    write(file, start, filled(length, 1 + side + 2 * round));
                    byte[] seen = read(file, start, length);
                    assertThat(Arrays.mismatch(seen, filled(length, seen[0]))).isEqualTo(-1);
                }
            }
        });
    }

    @Test
    void lazyWritersSeeEachOtherAfterSyncingAndSynchronizing() throws Exception {
        sh("truncate -s 200000 $A/f; setfattr -n user.cairn.lazy -v 1 $A/f $B/f");
        assertThat(sh("getfattr --absolute-names --only-values -n user.cairn.lazy $A/f; getfattr -d $A/f"))
                .isEqualTo("1");
        try (FileChannel first = FileChannel.open(a.resolve("f"), READ, WRITE);
                FileChannel second = FileChannel.open(b.resolve("f"), READ, WRITE)) {
            for (int round = 1; round <= 3; round++) {
                write(first, 0, filled(100_000, round));
                write(second, 100_000, filled(100_000, round));
                first.force(true);
                second.force(true);
                sh("setfattr -n user.cairn.synchronize $A/f $B/f");
                assertThat(read(first, 0, 200_000)).isEqualTo(filled(200_000, round));
                assertThat(read(second, 0, 200_000)).isEqualTo(filled(200_000, round));
            }
        }
    }

    @Test
    void mappedPagesAgreeWithWritesOnTheirMountAndReachTheOtherWhenSynced() throws Exception {
        try (FileChannel file = FileChannel.open(a.resolve("f"), CREATE, READ, WRITE);
                Arena arena = Arena.ofConfined()) {
            write(file, 0, filled(10_000, 1));
            MemorySegment mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 10_000, arena);
            assertThat(mapped.asByteBuffer()).isEqualTo(ByteBuffer.wrap(filled(10_000, 1)));
            write(file, 0, filled(10_000, 2));
            assertThat(mapped.asByteBuffer()).isEqualTo(ByteBuffer.wrap(filled(10_000, 2)));
            mapped.fill((byte) 3);
            assertThat(read(file, 0, 10_000)).isEqualTo(filled(10_000, 3));
            mapped.fill((byte) 4).force();
            assertThat(b.resolve("f")).hasBinaryContent(filled(10_000, 4));
        }
    }
}
