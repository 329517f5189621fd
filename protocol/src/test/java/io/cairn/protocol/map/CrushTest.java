package io.cairn.protocol.map;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.layout.StableHash;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CrushTest {
    private static final int[] WEIGHTS = {4000, 6000, 8000, 12000};
    private static final int DISKS_PER_HOST = 10;

    @Test
    void goldenVectors() {
        assertThat(StableHash.of(0, 0)).isEqualTo(0x48218226FF3CD4BFL);
        assertThat(new ObjectId(1, 0x1_0000_0000_002AL, 7, 3).hash()).isEqualTo(0x33927EAC6A4C36D5L);
        assertThat(List.of(Crush.cost(0), Crush.cost(1 << 30), Crush.cost(123_456_789), Crush.cost(Integer.MAX_VALUE)))
                .containsExactly(0L, 2147483648L, 183435286L, 66571993088L);
        Crush crush = new Crush(cluster(1000, 20));
        assertThat(place(crush, group(0), 3)).containsExactly(108L, 775L, 382L);
        assertThat(place(crush, group(999_999), 5)).containsExactly(603L, 66L, 770L, 768L, 940L);
        assertThat(place(new Crush(cluster(60, 2)), group(42), 3)).containsExactly(40L, 18L, 22L);
    }

    @Test
    void theCostIsALogarithmAndNeverBelowItsDraw() {
        Random random = new Random(1);
        for (int i = 0; i < 100_000; i++) {
            int draw = random.nextInt(Integer.MAX_VALUE) >>> random.nextInt(31);
            double exact = -Math.log1p(-draw / 0x1p31) / Math.log(2) * 0x1p31;
            assertThat((double) Crush.cost(draw)).isCloseTo(exact, within(4.0)).isGreaterThanOrEqualTo(draw);
        }
    }

    @Test
    void aMillionPlacementsFollowTheWeightsAndNeverShareARack() {
        int groups = 1_000_000;
        Crush crush = new Crush(cluster(1000, 20));
        AtomicIntegerArray replicas = new AtomicIntegerArray(1000);
        long sharingARack = IntStream.range(0, groups)
                .parallel()
                .filter(number -> {
                    List<Long> disks = place(crush, group(number), 3);
                    disks.forEach(disk -> replicas.incrementAndGet(disk.intValue()));
                    return disks.stream().map(disk -> rack(disk, 20)).distinct().count() != 3;
                })
                .count();
        assertThat(sharingARack).isZero();
        for (int disk = 0; disk < 1000; disk++) {
            double fair = 3.0 * groups * weight(disk) / totalWeight(1000);
            assertThat(replicas.get(disk) / fair).as("disk %d", disk).isBetween(0.9, 1.1);
        }
    }

    @Test
    void addingOrRemovingADiskMovesLittleMoreThanItsShare() {
        int groups = 100_000;
        ClusterMap map = cluster(1000, 20);
        Crush before = new Crush(map);
        Crush added = new Crush(cluster(1001, 20));
        Crush removed = new Crush(map.with(MapUpdate.newBuilder()
                .setEpoch(2)
                .setBaseEpoch(1)
                .addRemovedDisks(503)
                .build()));
        assertThat(moved(before, added, groups) / (3.0 * groups * weight(1000) / totalWeight(1001)))
                .isBetween(0.5, 1.5);
        assertThat(moved(before, removed, groups) / (3.0 * groups * weight(503) / totalWeight(1000)))
                .isBetween(0.5, 1.5);
    }

    @Test
    void withTooFewRacksReplicasStillTakeEveryRackAndSeparateHosts() {
        Crush crush = new Crush(cluster(60, 2));
        for (int number = 0; number < 1000; number++) {
            List<Long> disks = place(crush, group(number), 3);
            assertThat(disks.stream().map(disk -> disk / DISKS_PER_HOST).distinct())
                    .hasSize(3);
            assertThat(disks.stream().map(disk -> rack(disk, 2)).distinct()).hasSize(2);
        }
    }

    @Test
    void withTooFewHostsThereAreFewerReplicas() {
        assertThat(place(new Crush(cluster(20, 1)), group(0), 3)).hasSize(2);
        assertThat(place(new Crush(ClusterMap.EMPTY), group(0), 3)).isEmpty();
    }

    @Test
    void racksGoBeforeReluctanceAndThatBeforeCost() {
        Crush.Draw draw = new Crush(cluster(60, 2)).draw(group(42));

        assertThat(draw.next(List.of(), disk -> disk == 7 ? 1 : 2)).hasValue(7);
        assertThat(draw.next(List.of(40L), disk -> rack(disk, 2) == 0 ? 0 : 9)).hasValue(18);
        assertThat(draw.next(List.of(40L), disk -> disk == 22 ? 5 : Crush.NEVER))
                .hasValue(22);
        assertThat(draw.next(List.of(40L), disk -> disk == 41 ? 0 : Crush.NEVER))
                .isEmpty();
    }

    private static List<Long> place(Crush crush, long group, int replicas) {
        Crush.Draw draw = crush.draw(group);
        List<Long> disks = new ArrayList<>();
        for (int replica = 0; replica < replicas; replica++) {
            draw.next(disks, disk -> 0).ifPresent(disks::add);
        }
        return disks;
    }

    private static long moved(Crush before, Crush after, int groups) {
        return IntStream.range(0, groups)
                .parallel()
                .mapToLong(number -> {
                    List<Long> old = place(before, group(number), 3);
                    return place(after, group(number), 3).stream()
                            .filter(disk -> !old.contains(disk))
                            .count();
                })
                .sum();
    }

    private static ClusterMap cluster(int disks, int racks) {
        MapUpdate.Builder map = MapUpdate.newBuilder().setEpoch(1);
        for (int disk = 0; disk < disks; disk++) {
            String host = "host" + disk / DISKS_PER_HOST;
            map.addNodes(Node.newBuilder().setName(host).setRack("rack" + rack(disk, racks)));
            map.addDisks(Disk.newBuilder().setId(disk).setNode(host).setWeight(weight(disk)));
        }
        return ClusterMap.EMPTY.with(map.build());
    }

    private static long group(int number) {
        return new GroupId(1, 20, number).encode();
    }

    private static long rack(long disk, int racks) {
        return disk / DISKS_PER_HOST % racks;
    }

    private static int weight(int disk) {
        return WEIGHTS[disk % WEIGHTS.length];
    }

    private static double totalWeight(int disks) {
        return IntStream.range(0, disks).map(CrushTest::weight).sum();
    }
}
