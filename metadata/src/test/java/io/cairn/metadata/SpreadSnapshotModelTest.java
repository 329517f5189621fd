package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Table;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.MetadataReply;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The model of snapshots, over three shards whose layout keeps changing, with messages lost and repeated. */
class SpreadSnapshotModelTest extends SnapshotModelRun {
    private TestCluster cluster;
    private TestClient client;

    static LongStream seeds() {
        long first = Long.getLong("seed", 0);
        return LongStream.range(first, first + Long.getLong("seeds", 2));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everySnapshotShowsItsInstantAndDeletingAllLeavesNothing(long seed) {
        cluster = new TestCluster(3, seed);
        client = new TestClient(cluster, TestShard.NODE);
        if (seed % 3 == 0) {
            Placing.split(cluster, Defaults.ROOT_INODE, List.of(1, 2, 3));
        }
        cluster.loss = seed % 4 == 0 ? 0 : 0.01;
        cluster.repetition = seed % 4 == 0 ? 0 : 0.05;
        cluster.slowness = seed % 4 == 0 ? 0 : 0.1;
        cluster.slowness = seed % 2 == 0 ? 0 : 0.1;
        run(seed, 200, seed % 30 == 9);
    }

    @Override
    MetadataReply ask(int shard, String command) {
        Answer answer = cluster.await(client.send(shard, Commands.parse(command).build()));
        assertThat(answer.getFailure().getMessage()).as(command).isEmpty();
        return answer.getReply();
    }

    @Override
    int shardCount() {
        return cluster.shards.size();
    }

    @Override
    int rows(Table<?> table) {
        return cluster.rows(table);
    }

    /** Now and then for long enough that the snapshots are filled, since nothing moves until then. */
    @Override
    void pass(Duration time) {
        cluster.pass(random.nextBoolean() ? time : Duration.ofSeconds(2));
    }

    /** In the middle of one of the next requests. */
    @Override
    void loseLeader() {
        cluster.loop.after(random.nextLong(Duration.ofMillis(10).toNanos()), cluster::crashAny);
    }

    @Override
    void rearrange(Supplier<String> paths) {
        if (random.nextInt(12) == 0) {
            cluster.pass(Duration.ofSeconds(2));
            Stream.generate(paths).limit(6).forEach(path -> Scattering.scatter(cluster, client, "/" + path));
        } else if (random.nextInt(3) == 0) {
            Scattering.scatter(cluster, client, "/" + paths.get());
        }
    }

    @Override
    void rest() {
        Recount.rest(cluster);
    }
}
