package io.cairn.client.route;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.NameHash;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Entry;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.Page;
import io.cairn.protocol.wire.Referral;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HintsTest {
    private static final long BORN_IN_THIRD = (2L << 48) + 7;
    private static final List<Integer> SLICES =
            IntStream.range(0, NameHash.SLICES).mapToObj(slice -> 1 + slice % 4).toList();

    private final Hints hints = new Hints();

    @Test
    void anUnknownInodeIsLookedForWhereItWasBorn() {
        assertThat(hints.shardOf(BORN_IN_THIRD)).isEqualTo(3);
        assertThat(hints.shardOf(new Target(BORN_IN_THIRD, bytes("a/b"), true))).isEqualTo(3);
        assertThat(hints.shardOf(new Target(BORN_IN_THIRD, bytes("/a/b"), true)))
                .isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({
        "/a/b/file, true, 2",
        "/a/b//deep/er/, true, 2",
        "/a/b, false, 2",
        "/a/b/, false, 2",
        "/a/b, true, 1",
        "/a/bc/file, true, 1",
        "/a, false, 1",
        "/, true, 1",
        "/a/b/c/file, true, 3"
    })
    void theLongestKnownPrefixDecides(String path, boolean isName, int shard) {
        hints.referred(name("/a/b/x"), to(2, 10, "/a/b").build());
        hints.referred(name("/a/b/c/x"), to(3, 11, "/a/b/c").build());

        assertThat(hints.shardOf(new Target(1, bytes(path), isName))).isEqualTo(shard);
    }

    @Test
    void aReferralToAShorterPrefixDropsTheLongerOnes() {
        hints.referred(name("/a/b/x"), to(2, 10, "/a/b").build());
        hints.referred(name("/a/b/x"), to(1, 1, "").build());

        assertThat(hints.shardOf(name("/a/b/y"))).isEqualTo(1);
    }

    @Test
    void aFileThatLivesElsewhereLeavesItsDirectorysHint() {
        hints.referred(name("/a/x"), to(2, 10, "/a").build());
        hints.referred(
                new Target(1, bytes("/a/stray"), false),
                Referral.newBuilder().setShard(3).setBinding(true).build());

        assertThat(hints.shardOf(name("/a/y"))).isEqualTo(2);
    }

    @Test
    void aSplitDirectorysNamesGoByTheirHashAndItsInodeStays() {
        hints.referred(name("/big/x"), to(4, 10, "/big").addAllSlices(SLICES).build());

        for (int i = 0; i < 100; i++) {
            int owner = SLICES.get(NameHash.sliceOf(bytes("n" + i)));
            assertThat(hints.shardOf(name("/big/n" + i))).isEqualTo(owner);
            assertThat(hints.shardOf(name("/big/n" + i + "/below"))).isEqualTo(owner);
            assertThat(hints.shardOf(new Target(10, bytes("n" + i), true))).isEqualTo(owner);
        }
        assertThat(hints.shardOf(10)).isEqualTo(1);
        assertThat(hints.shardOf(new Target(1, bytes("/big"), false))).isEqualTo(1);
    }

    @Test
    void aMergedDirectoryLosesItsSlices() {
        Target child = new Target(10, bytes("x"), true);
        hints.referred(child, to(4, 10, "").addAllSlices(SLICES).build());
        hints.referred(child, to(1, 10, "").build());

        assertThat(IntStream.range(0, 100).map(i -> hints.shardOf(new Target(10, bytes("n" + i), true))))
                .containsOnly(1);
    }

    @Test
    void repliesTellWhereTheirInodesLive() {
        Page.Builder page = Page.newBuilder()
                .addEntries(Entry.newBuilder().setAttributes(inode(20)))
                .addEntries(Entry.newBuilder().setAttributes(inode(21).setShard(4)));
        hints.answered(2, MetadataReply.newBuilder().setPage(page).build(), true);

        assertThat(hints.shardOf(20)).isEqualTo(2);
        assertThat(hints.shardOf(21)).isEqualTo(4);
    }

    @Test
    void theLeastRecentlyUsedHintsGoFirst() {
        hints.referred(name("/used/x"), to(2, 5, "/used").build());
        for (int i = 0; i < Hints.MAX_INODES; i++) {
            String directory = "/d" + i;
            hints.referred(name(directory + "/x"), to(2, 100 + i, directory).build());
            assertThat(hints.shardOf(name("/used/x"))).isEqualTo(2);
        }

        assertThat(hints.shardOf(name("/d0/x"))).isEqualTo(1);
        assertThat(hints.shardOf(5)).isEqualTo(1);
        assertThat(hints.shardOf(100)).isEqualTo(2);
    }

    @Test
    void aReferralThatMakesNoSenseDoesNoHarm() {
        hints.referred(name("/a/x"), to(2, 10, "").setPathBytes(-1).addSlices(9).build());

        assertThat(hints.shardOf(name("/a/y"))).isEqualTo(1);
        assertThat(hints.shardOf(new Target(10, bytes("y"), true))).isEqualTo(2);
    }

    private static Attributes.Builder inode(long number) {
        return Attributes.newBuilder().setInode(number);
    }

    private static Referral.Builder to(int shard, long inode, String prefix) {
        return Referral.newBuilder().setShard(shard).setInode(inode).setPathBytes(prefix.length());
    }

    private static Target name(String path) {
        return new Target(1, bytes(path), true);
    }

    private static ByteString bytes(String text) {
        return ByteString.copyFromUtf8(text);
    }
}
