package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Entry;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Totals;
import io.cairn.protocol.wire.TrashKey;
import io.cairn.protocol.wire.TrashedItem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Totals, quotas and the trash, over three shards whose layout keeps changing. */
class SpreadTotalsTest {
    private TestCluster cluster;
    private TestClient client;
    private Random random;

    static LongStream seeds() {
        long first = Long.getLong("seed", 0);
        return LongStream.range(first, first + Long.getLong("seeds", 2));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void totalsMatchTheRecordsAfterAnyChangesAndNothingIsLeftAtTheEnd(long seed) {
        begin(seed);
        for (int step = 0; step < 600; step++) {
            List<String> changes = TotalsTest.CHANGES;
            call(
                    1,
                    changes.get(random.nextInt(changes.size()))
                            .formatted(TotalsTest.path(random), TotalsTest.path(random)));
            switch (random.nextInt(40)) {
                case 0 -> cluster.loop.after(random.nextInt(5_000_000), cluster::crashAny);
                case 1 -> cluster.pass(Duration.ofSeconds(1));
                case 2, 3, 4 -> restoreOne(1 + random.nextInt(3));
                case 5, 6, 7 -> compare(TotalsTest.path(random));
                case 8, 9, 10, 11, 12, 13, 14, 15 -> Scattering.scatter(cluster, client, TotalsTest.path(random));
                case 16 -> call(1 + random.nextInt(3), "purge " + TotalsTest.path(random));
                default -> {}
            }
        }
        compare("/");
        Recount.rest(cluster);
        removeBelow("");
        for (int shard = 1; shard <= 3; shard++) {
            while (call(shard, "purge /").getReply().getTrash().getItemsCount() > 0) {
                compare("/");
            }
        }
        Recount.rest(cluster);
        assertThat(cluster.rows(Tables.ENTRIES)).isOne();
        assertThat(cluster.rows(Tables.TRASH_QUEUES) + cluster.rows(Tables.ALIASES))
                .isZero();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void writersInAllShardsFillAQuotaExactly(long seed) {
        begin(seed);
        client.ask("mkdir /q");
        for (int shard = 1; shard <= 3; shard++) {
            client.ask("mkdir /q/" + shard);
            Placing.move(cluster, client.inodeAt("/q/" + shard), shard);
        }
        client.ask("set-policy /q max_files: 103");
        List<CompletableFuture<Answer>> answers = new ArrayList<>();
        for (int i = 0; i < 150; i++) {
            answers.add(client.send(
                    1,
                    Commands.parse("create /q/%d/f%d".formatted(1 + random.nextInt(3), i))
                            .build()));
            cluster.pass(Duration.ofNanos(random.nextInt(2_000_000)));
            if (i % 50 == 25) {
                cluster.crashAny();
            }
        }
        Map<ErrorCode, Long> outcomes = answers.stream()
                .collect(Collectors.groupingBy(
                        answer -> cluster.await(answer).getFailure().getCode(), Collectors.counting()));

        assertThat(outcomes).isEqualTo(Map.of(ErrorCode.ERROR_CODE_UNSPECIFIED, 100L, ErrorCode.EDQUOT, 50L));
        assertThat(client.ask("du /q").getTotals().getFiles()).isEqualTo(100);
    }

    private void begin(long seed) {
        cluster = new TestCluster(3, seed);
        client = new TestClient(cluster, TestShard.ROOT);
        random = cluster.random;
        cluster.loss = seed % 3 == 0 ? 0 : 0.01;
        cluster.repetition = seed % 3 == 0 ? 0 : 0.05;
        cluster.slowness = seed % 2 == 0 ? 0 : 0.1;
        cluster.slowness = seed % 3 == 0 ? 0 : 0.1;
    }

    private void restoreOne(int shard) {
        List<TrashedItem> items = call(shard, "trash /").getReply().getTrash().getItemsList();
        if (!items.isEmpty()) {
            TrashKey key = items.get(random.nextInt(items.size())).getKey();
            call(
                    shard,
                    random.nextBoolean()
                            ? "restore " + key.getDirectory()
                            : "restore_item { key { directory: %d name: '%s' version: %d } }"
                                    .formatted(key.getDirectory(), key.getName().toStringUtf8(), key.getVersion()));
        }
    }

    private void removeBelow(String path) {
        for (Entry entry : client.ask("ls " + path + "/").getPage().getEntriesList()) {
            String child = path + "/" + entry.getName().toStringUtf8();
            if (entry.getAttributes().getType() == Attributes.Type.DIRECTORY) {
                removeBelow(child);
            }
            client.ask("remove " + child);
        }
    }

    /** Against a walk of the tree, since moves may be under way. The trash expires meanwhile, and is checked at rest. */
    private void compare(String path) {
        Answer found = call(1, "lstat " + path);
        if (found.hasReply()) {
            Totals totals = client.ask("du " + path).getTotals();
            Totals.Builder walked = Totals.newBuilder();
            walk(path, found.getReply().getAttributes(), walked);
            assertThat(totals.toBuilder().clearTrashBytes().clearTrashFiles().build())
                    .as(path)
                    .isEqualTo(walked.build());
        }
    }

    private void walk(String path, Attributes inode, Totals.Builder sum) {
        if (inode.getType() != Attributes.Type.DIRECTORY) {
            sum.setFiles(sum.getFiles() + 1).setBytes(sum.getBytes() + inode.getSize());
            return;
        }
        sum.setDirectories(sum.getDirectories() + 1);
        for (Entry entry : client.ask("ls " + path).getPage().getEntriesList()) {
            String child = path + "/" + entry.getName().toStringUtf8();
            if (entry.getAttributes().getLinks() == 1 || isFirstName(inode.getInode(), entry)) {
                walk(child, entry.getAttributes(), sum);
            }
        }
    }

    private boolean isFirstName(long directory, Entry entry) {
        ByteString first = client.ask("find_path { inode: %d }"
                        .formatted(entry.getAttributes().getInode()))
                .getPath();
        ByteString parent =
                client.ask("find_path { inode: %d }".formatted(directory)).getPath();
        return first.toStringUtf8()
                .equals((parent.toStringUtf8() + "/" + entry.getName().toStringUtf8()).replace("//", "/"));
    }

    private Answer call(int shard, String command) {
        Answer answer = cluster.await(client.send(shard, Commands.parse(command).build()));
        assertThat(answer.getFailure().getCode())
                .as("%s: %s", command, answer.getFailure())
                .isNotIn(ErrorCode.EIO, ErrorCode.INTERNAL);
        return answer;
    }
}
