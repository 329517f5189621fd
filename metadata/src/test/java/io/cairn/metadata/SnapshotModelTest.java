package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Table;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.RequestId;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SnapshotModelTest extends SnapshotModelRun {
    private final TestShard shard = new TestShard(1);
    private long session;
    private long sequence;

    static LongStream seeds() {
        long first = Long.getLong("seed", 0);
        return LongStream.range(first, first + Long.getLong("seeds", 10));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everySnapshotShowsItsInstantAndDeletingAllLeavesNothing(long seed) {
        session = ask(1, "open_session {}").getSession();
        run(seed, 300, seed % 10 == 0);
    }

    @Override
    MetadataReply ask(int only, String command) {
        RequestId.Builder id = RequestId.newBuilder()
                .setClient(session)
                .setSequence(++sequence)
                .setConfirmedBelow(sequence);
        Answer answer =
                shard.call(TestShard.NODE, Commands.parse(command).setId(id).build());
        assertThat(answer.getFailure().getMessage()).as(command).isEmpty();
        return answer.getReply();
    }

    @Override
    int shardCount() {
        return 1;
    }

    @Override
    int rows(Table<?> table) {
        return shard.rows(table);
    }

    @Override
    void pass(Duration time) {
        shard.pass(time);
    }

    @Override
    void loseLeader() {
        shard.loop.advanceTowards(shard.loop.now() + Duration.ofMillis(1).toNanos());
        shard.loop.runTasks();
        if (random.nextBoolean()) {
            shard.group.deposeAfterReplicating();
        }
        shard.group.elect();
        shard.settle();
    }

    @Override
    void rearrange(Supplier<String> paths) {}

    @Override
    void rest() {
        shard.pass(Duration.ofSeconds(5));
    }
}
