package io.cairn.system.mount;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

abstract class ContentCases extends Cases {
    ContentCases(TwoMounts site) {
        super(site);
    }

    @Test
    void oldBytesNeverReturnAfterATruncatingOpen() throws Exception {
        Files.write(a.resolve("f"), filled(300_000, 9));
        assertThat(b.resolve("f")).hasBinaryContent(filled(300_000, 9));
        try (FileChannel file = FileChannel.open(a.resolve("f"), READ, WRITE, TRUNCATE_EXISTING)) {
            write(file, 400_000, new byte[1]);
            assertThat(read(file, 0, 500_000)).isEqualTo(new byte[400_001]);
        }
        assertThat(b.resolve("f")).hasBinaryContent(new byte[400_001]);
    }

    @Test
    void anOldTimeOutlivesTheFlushSoASecondRsyncCopiesNothing() throws Exception {
        sh("""
                mkdir -p old/deep; seq 50000 > old/deep/f; echo small > old/g; ln -s g old/link
                touch -hd '2001-02-03 04:05:06.789012345' old/deep/f old/* old
                cp -p old/deep/f $A/f; rsync -a old/ $A/copy
                test "$(stat -c %y $A/f $B/f | uniq)" = "$(stat -c %y old/deep/f)"
                test -z "$(rsync -ai old/ $A/copy; rsync -ai old/ $B/copy)"
                """);
    }

    @Test
    void fallocateExtendsPunchesAndZeroes() throws Exception {
        assertThat(sh("""
                printf 0123456789 > $A/f
                fallocate --keep-size -l 100 $A/f; fallocate -l 5 $A/f; fallocate -l 12 $A/f
                fallocate --punch-hole -o 1 -l 2 $A/f; fallocate --zero-range -o 8 -l 6 $A/f
                tr '\\0' . < $B/f
                """)).isEqualTo("0..34567......");
    }

    @Test
    void anOrdinaryUserOwnsWhatItMakesIsRefusedTheRestAndClearsSetuidByWriting() throws Exception {
        assertThat(sh("""
                chmod 777 $A; cd $A; echo x > setuid; chmod 6777 setuid; echo x > private; chmod 600 private
                setpriv --reuid 1001 --regid 1002 --clear-groups sh -c 'echo y >> setuid; : > mine; ! cat private 2>&-'
                stat -c %a setuid $B/setuid; stat -c %u:%g $B/mine
                """)).isEqualTo("777\n777\n1001:1002\n");
    }

    @Test
    void theMountHasTheClustersSpace() throws Exception {
        assertThat(Files.getFileStore(a).getUsableSpace())
                .isPositive()
                .isLessThanOrEqualTo(Files.getFileStore(a).getTotalSpace());
    }
}
