package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.protobuf.ByteString;
import io.cairn.metadata.state.Tables;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.ShardLoad;
import io.cairn.protocol.wire.Shed;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SheddingTest {
    private static final int RATE = 400;

    private final Whereabouts shards = new Whereabouts(4, 0);
    private long lastOrder;
    private int calls;

    @Test
    void equallyBusySubtreesEndUpOneToAShardAndThenRest() {
        IntStream.range(0, 4).forEach(i -> shards.run("mkdir-p /work/" + i).fill("/work/" + i, 10));
        balanceUntilSteady(call -> "/work/" + call % 4 + "/f" + call / 4 % 10);
        assertThat(IntStream.range(0, 4).map(i -> shards.homeOf("/work/" + i))).containsExactlyInAnyOrder(1, 2, 3, 4);
        assertThat(shards.splitDirectories()).isZero();
    }

    @Test
    void oneHotDirectoryEndsUpSplitEvenlyAndThenRests() {
        shards.run("mkdir /hot").fill("/hot", 800);
        balanceUntilSteady(call -> "/hot/f" + call * 7 % 800);
        assertThat(loads())
                .allSatisfy(load -> assertThat(load.getOperations()).isCloseTo(RATE / 4.0, withinPercentage(25)));
    }

    @Test
    void theHotPartOfATreeGoesBeforeItsColdBulk() {
        shards.run("mkdir-p /tree/cold/hot\nmkdir /stays")
                .fill("/tree/cold", 2100)
                .fill("/tree/cold/hot", 1)
                .fill("/stays", 1)
                .run("wait 20");
        use(3, call -> call % 20 < 11 ? "/tree/cold/hot/f0" : "/stays/f0");
        long hot = shards.root.inodeAt("/tree/cold/hot");
        long cold = shards.root.inodeAt("/tree/cold");
        shards.cluster
                .shard(1)
                .gate
                .order(Shed.newBuilder().setTo(2).setShare(0.55).setNumber(1).build());
        while (shards.cluster.homeOf(hot) != 2
                && shards.cluster.loop.now() < Duration.ofMinutes(1).toNanos()) {
            shards.cluster.proceed();
        }
        assertThat(List.of(shards.cluster.homeOf(hot), shards.cluster.homeOf(cold)))
                .containsExactly(2, 1);
        assertThat(shards.run("wait 3").homesOf("/tree")).containsExactly(2);
    }

    @Test
    void pinnedLoadIsReportedAndStays() {
        shards.run("mkdir /pinned\nmkdir /free\nset-policy /pinned pin: 1")
                .fill("/pinned", 3)
                .fill("/free", 1);
        use(10, call -> call % 4 == 3 ? "/free/f0" : "/pinned/f" + call % 4);
        assertThat(load(1).getPinned()).isCloseTo(0.75, withinPercentage(5));
        order(1, 2, Shed.Measure.LOAD, 0.5);
        assertThat(List.of(shards.homesOf("/pinned"), shards.homesOf("/free"))).hasToString("[[1], [2]]");
    }

    @Test
    void anOrderIsTakenOnceAlsoByANewLeader() {
        shards.run("mkdir /a\nmkdir /b").fill("/a", 50).fill("/b", 50);
        IntFunction<String> paths = call -> (call % 2 == 0 ? "/a/f" : "/b/f") + call / 2 % 50;
        use(3, paths);
        Shed order = order(1, 2, Shed.Measure.LOAD, 0.5);
        shards.run("crash");
        use(3, paths);
        shards.cluster.shard(1).gate.order(order);
        shards.run("wait 2");
        assertThat(load(1).getLastOrder()).isEqualTo(order.getNumber());
        assertThat(List.of(shards.homeOf("/a"), shards.homeOf("/b"))).containsExactlyInAnyOrder(1, 2);
        assertThat(shards.splitDirectories()).isZero();
    }

    @Test
    void aLargeShardShedsBySizeWithoutAnyLoad() {
        shards.run("mkdir /huge\nmkdir /small")
                .fill("/huge", 6000)
                .fill("/small", 50)
                .run("wait 20");
        assertThat(load(1).getInodes()).isCloseTo(6050, withinPercentage(25));
        order(1, 2, Shed.Measure.SIZE, 0.5);
        assertThat(shards.cluster.shard(2).rows(Tables.LOCATORS)).isCloseTo(3000, withinPercentage(35));
        assertThat(load(1).getInodes()).isCloseTo(3000, withinPercentage(35));
    }

    @Test
    void aShardEmptiesItselfOfTreesSlicesAndEmptySlices() {
        shards.run("mkdir-p /a/b/c\nmkdir /split\nmkdir /bare\nmkdir /own")
                .fill("/split", 40)
                .fill("/own", 40);
        for (String move : List.of("/a 2", "/a/b 3", "/a/b/c 2", "/split 2,3", "/bare 1,2", "/own 2", "/own 2,4")) {
            shards.run("relocate " + move).arrive();
        }
        shards.run("wait 2");
        assertThat(load(2).getVacant()).isFalse();
        for (int second = 0; second < 3; second++) {
            order(2, 3, Shed.Measure.EVERYTHING, 0);
            order(1, 3, Shed.Measure.EVERYTHING, 0);
        }
        assertThat(loads()).extracting(ShardLoad::getVacant).containsExactly(false, true, false, false);
        assertThat(shards.cluster.shard(2).rows(Tables.ENTRIES)).isZero();
        assertThat(shards.homeOf("/bare")).isEqualTo(1);
        Recount.rest(shards.cluster);
    }

    /** Plays the manager, which tells the busiest shard to even out with the idlest. */
    private void balanceUntilSteady(IntFunction<String> paths) {
        for (int round = 0; round < 6; round++) {
            use(5, paths);
            List<Double> loads = loads().stream().map(ShardLoad::getOperations).toList();
            double most = Collections.max(loads);
            double least = Collections.min(loads);
            if (least < most * 0.6) {
                assertThat(round).as("the round of the last move").isLessThan(4);
                order(
                        1 + loads.lastIndexOf(most),
                        1 + loads.indexOf(least),
                        Shed.Measure.LOAD,
                        (most - least) / 2 / most);
            }
        }
        assertThat(shards.isMoving()).isFalse();
    }

    private Shed order(int from, int to, Shed.Measure measure, double share) {
        Shed order = Shed.newBuilder()
                .setTo(to)
                .setMeasure(measure)
                .setShare(share)
                .setReason("a test says so")
                .setNumber(++lastOrder)
                .build();
        shards.cluster.shard(from).gate.order(order);
        shards.run("wait 1").arrive().run("wait 1");
        return order;
    }

    private void use(int seconds, IntFunction<String> paths) {
        MetadataRequest.Builder stat = Commands.parse("stat /");
        for (int i = 0; i < seconds * RATE; i++) {
            stat.getStatBuilder().getLocationBuilder().setPath(ByteString.copyFromUtf8(paths.apply(calls++)));
            var _ = shards.root.send(1, stat.build());
            shards.cluster.pass(Duration.ofSeconds(1).dividedBy(RATE));
        }
    }

    private List<ShardLoad> loads() {
        return IntStream.rangeClosed(1, 4).mapToObj(this::load).toList();
    }

    private ShardLoad load(int shard) {
        return shards.cluster.shard(shard).gate.load().orElseThrow();
    }
}
