package io.cairn.system;

import static io.cairn.system.Patience.await;
import static io.cairn.system.Refusals.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.Trash;
import io.cairn.client.TrashItem;
import io.cairn.client.Usage;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The trash and quotas, through the Java API of one real node. */
class SpaceTest {
    private static final int MIB = 1 << 20;
    private static final CairnPath TOP = CairnPath.of("/top");
    private static final CairnPath FILE = TOP.resolve("file");

    private static TestCluster cluster;
    private static Cairn a;
    private static Cairn b;

    @BeforeAll
    static void start(@TempDir Path home) throws IOException {
        cluster = TestCluster.start(home, 1);
        a = cluster.connect();
        b = cluster.connect();
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @BeforeEach
    void makeTop() throws IOException {
        a.createDirectory(TOP);
    }

    @AfterEach
    void deletingEverythingAndEmptyingTheTrashFreesAllSpace() throws IOException {
        a.deleteTree(TOP);
        a.trash().empty();
        await().untilAsserted(() -> {
            assertThat(a.usage(CairnPath.ROOT)).isEqualTo(new Usage(0, 0, 1, 0, 0, 0));
            assertThat(a.status().getUsedBytes()).isZero();
        });
    }

    @Test
    void aTreeOfManyPagesComesBackWithOneCall() throws IOException {
        a.createDirectories(TOP.resolve("x/y"));
        Futures.all(IntStream.range(0, 300)
                        .mapToObj(i -> a.async()
                                .writeFile(
                                        TOP.resolve(i % 2 == 0 ? "x" : "x/y").resolve("f" + i),
                                        new byte[i],
                                        CreateOptions.DEFAULT))
                        .toList())
                .join();
        Usage before = b.usage(TOP);
        assertThat(before).isEqualTo(new Usage(299 * 150, 300, 3, 0, 0, 0));

        a.deleteTree(TOP);
        assertThat(b.trash().restore(TOP)).isEqualTo(new Trash.Restoration(303, 0, 0, Optional.empty()));
        assertThat(a.usage(TOP)).isEqualTo(before);

        a.deleteTree(TOP.resolve("x"));
        a.createDirectory(TOP.resolve("x"));
        write(TOP.resolve("x/f2"), 9);
        assertThat(b.trash().restore(TOP.resolve("x"))).isEqualTo(new Trash.Restoration(300, 1, 0, Optional.empty()));
        assertThat(a.stat(TOP.resolve("x/f2")).size()).isEqualTo(9);
    }

    @Test
    void aFileIsRestoredByThePathThatItHadThoughItsDirectoryWasRenamed() throws IOException {
        CairnPath old = TOP.resolve("a/f");
        CairnPath moved = TOP.resolve("b/f");
        a.createDirectory(TOP.resolve("a"));
        write(old, 1);
        a.delete(old);
        a.rename(TOP.resolve("a"), TOP.resolve("b"));
        List<TrashItem> listed = new ArrayList<>();
        b.trash().list(TOP.resolve("a"), listed::add);

        assertThat(listed).extracting(TrashItem::path).containsExactly(moved);
        assertThat(b.trash().purge(old)).isZero();
        assertThat(b.trash().restore(old)).isEqualTo(new Trash.Restoration(1, 0, 0, Optional.of(moved)));
        assertThat(a.stat(moved).size()).isEqualTo(1);
    }

    @Test
    void filesThatAreOpenWhenAQuotaIsSetDoNotOvershootIt() throws IOException {
        try (CairnFile first = a.open(FILE, Access.CREATE);
                CairnFile second = a.open(TOP.resolve("second"), Access.CREATE)) {
            first.write(ByteBuffer.allocate(MIB), 0);
            b.setPolicy(TOP, DirectoryPolicy.NONE.withQuota(2 * MIB));

            for (CairnFile file : List.of(first, second)) {
                assertThatThrownBy(() -> file.write(ByteBuffer.allocate(2 * MIB), MIB))
                        .hasMessageContaining("quota exceeded");
            }
        }
        assertThat(b.usage(TOP).bytes()).isEqualTo(MIB);
    }

    @Test
    void theLastVersionOfAPathComesBackUnlessAnotherIsNamed() throws IOException {
        for (int size = 1; size <= 3; size++) {
            write(FILE, size);
            a.delete(FILE);
        }
        List<TrashItem> items = new ArrayList<>();
        a.trash().list(FILE, items::add);
        assertThat(items).extracting(TrashItem::size).containsExactly(3L, 2L, 1L);

        assertThat(a.trash().restore(FILE).otherVersions()).isEqualTo(2);
        assertFails(ErrorCode.EEXIST, () -> a.trash().restore(FILE));
        a.rename(FILE, TOP.resolve("last"));
        a.trash().restore(FILE, items.getLast().version());
        assertThat(a.async().readFile(FILE).join()).hasSize(1);
        assertThat(a.trash().purge(FILE)).isOne();
        assertFails(ErrorCode.ENOENT, () -> a.trash().restore(FILE));
    }

    @Test
    void aFileThatHasNoNameYetIsStoppedAtTheWrite() throws IOException {
        a.setPolicy(TOP, DirectoryPolicy.NONE.withQuota(5 * MIB));
        CairnOutputStream out = a.create(FILE);
        assertFails(ErrorCode.EDQUOT, () -> {
            for (int i = 0; i < 16; i++) {
                out.write(new byte[MIB]);
            }
        });
        assertFails(ErrorCode.EDQUOT, out::close);
        assertThat(a.exists(FILE)).isFalse();
    }

    @Test
    void aFullQuotaKeepsWhatWasAcceptedAndAllowsOverwritingAndDeleting() throws IOException {
        a.setPolicy(TOP, DirectoryPolicy.NONE.withQuota(3 * MIB));
        try (CairnFile file = a.open(FILE, Access.CREATE)) {
            file.write(ByteBuffer.allocate(3 * MIB), 0);
            assertFails(ErrorCode.EDQUOT, () -> file.write(ByteBuffer.allocate(1), 3 * MIB));
            assertFails(ErrorCode.EDQUOT, () -> file.write(ByteBuffer.allocate(1), 1L << 40));
            file.write(ByteBuffer.allocate(MIB), MIB);
        }
        assertThat(b.stat(FILE).size()).isEqualTo(3 * MIB);

        b.delete(FILE);
        assertFails(ErrorCode.EDQUOT, () -> write(FILE, 1));
        b.trash().empty();
        await().until(() -> b.usage(TOP).trashBytes() == 0);
        write(FILE, 1);
    }

    private static void write(CairnPath path, int size) throws IOException {
        try (CairnOutputStream out = a.create(path)) {
            out.write(new byte[size]);
        }
    }
}
