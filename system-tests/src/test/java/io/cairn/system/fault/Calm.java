package io.cairn.system.fault;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.ShardStatus;
import io.cairn.system.fault.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Watches a healthy cluster for false failures. A node that is marked down, however briefly, changes its chains. */
final class Calm {
    private static final Duration PERIOD = Duration.ofMillis(100);

    private final Rig rig;
    private final ClusterStatus first;
    private final Map<Long, Long> versions;
    private final long elections;

    Calm(Rig rig) throws IOException {
        this.rig = rig;
        this.first = rig.awaitStatus("full health", status -> status.getHealth() == ClusterStatus.Health.OK);
        this.versions =
                chainVersions(rig.await("that map", rig.observer()::map, map -> map.epoch() >= first.getEpoch()));
        this.elections = Evidence.of(rig).count(Evidence.NEW_MANAGER);
        assertThat(elections).as("elections in the logs").isPositive();
    }

    static Map<Long, Long> chainVersions(ClusterMap map) {
        return map.groups().values().stream().collect(toMap(Group::getId, Group::getVersion));
    }

    private static List<String> leaders(ClusterStatus status) {
        return status.getShardsList().stream().map(ShardStatus::getLeader).toList();
    }

    void requireFor(Duration duration) throws IOException, InterruptedException {
        for (long end = System.nanoTime() + duration.toNanos(); end - System.nanoTime() > 0; Thread.sleep(PERIOD)) {
            ClusterStatus now = rig.observer().status();
            assertThat(now.getHealth()).as("health: %s", now.getProblemsList()).isEqualTo(ClusterStatus.Health.OK);
            assertThat(now.getManager()).as("the manager's leader").isEqualTo(first.getManager());
            assertThat(leaders(now)).as("the shards' leaders").isEqualTo(leaders(first));
            assertThat(chainVersions(rig.observer().map())).as("chain versions").isEqualTo(versions);
        }
        assertThat(Evidence.of(rig).count(Evidence.NEW_MANAGER)).as("elections").isEqualTo(elections);
    }
}
